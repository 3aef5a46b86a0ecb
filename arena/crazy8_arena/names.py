"""The names that people give to bots, users and tournaments."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal

from crazy8_arena.errors import BadInput

SAMPLE_OWNER = "arena"
LOCAL_USER = "local"
PSEUDONYM_START = "hidden-"
LADDER = "ladder"
EVERY_BOT = "all"
AS_LISTED = ":"
"""Before a bot's name: the one that the arena lists by it, whatever it means to the user."""
MAX_BOT_NAME = 40
MAX_NAME = 80
# Invisible, but part of Persian spelling and of emoji.
_JOINERS = dict.fromkeys((0x200C, 0x200D))
_LONGEST_NORMALISED = 1000


def normalised(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Text that is too long for any name is left as it is, since a run of accents costs the square of its length."""
    return unicodedata.normalize(form, text) if len(text) <= _LONGEST_NORMALISED else text


def key(name: str) -> str:
    """What names are compared by: letter case, joiners and the way accents are encoded do not count."""
    return normalised("NFKC", name).translate(_JOINERS).strip().casefold()


def plain_name(what: str, name: str, longest: int = MAX_NAME) -> str:
    name = " ".join(normalised("NFC", name).split())
    visible = name.translate(_JOINERS).strip()
    if not 0 < len(name) <= longest or not (visible and visible.isprintable()):
        raise BadInput(f"{what} must be 1 to {longest} printable characters, not {name[:100]!r}")
    return name


def bot_name(name: str) -> str:
    name = plain_name("a bot's name", name, MAX_BOT_NAME)
    allowed = all(unicodedata.category(letter)[0] in "LMN" or letter in " _-.+()'" for letter in name)
    if not allowed or not (name[0].isalnum() or name[0] == "_") or key(name).endswith((".py", ".zip")):
        raise BadInput(
            f"{name!r} cannot name a bot: begin with a letter or digit, and use those, spaces and _-.+()' "
            "(rename it with NAME=PATH)"
        )
    return name


def is_pseudonym(owner: str) -> bool:
    return bool(re.fullmatch(PSEUDONYM_START + "[0-9a-f]{10}", owner))


def owner_name(what: str, name: str) -> str:
    """`what` is user or team."""
    name = plain_name(f"a {what}'s name", name)
    if key(name) in (LOCAL_USER, SAMPLE_OWNER) or is_pseudonym(key(name)):
        raise BadInput(f"the {what} name {name} is reserved")
    return name


def split_version(ref: str) -> tuple[str, int | None]:
    """Read `name` or `name@version`."""
    name, at, number = ref.strip().partition("@")
    if at and not (number.isdecimal() and len(number) < 10):
        raise BadInput(f"{ref[:100]!r} has no version number after its @; write it like {name[:40]}@2")
    return name, int(number) if at else None


def as_listed(ref: str, given_names: Mapping[str, str]) -> str:
    """A name that was taken means the user's bot that was given another in its place."""
    if ref.startswith(AS_LISTED):
        return ref.removeprefix(AS_LISTED)
    name, at, number = ref.partition("@")
    return given_names.get(key(name), name) + at + number


def labeller(bots: Iterable[tuple[str, int | None]]) -> Callable[[str, int], str]:
    """How to write a name and version among these. The version is shown when it tells something."""
    versions = Counter(name for name, _ in set(bots))
    return lambda name, version: f"{name}@{version}" if version > 1 or versions[name] > 1 else name


def newest_of_several(ref: str, labels: Iterable[str]) -> str | None:
    """If `ref` is a name alone and `labels` has several versions of it: the newest, for which it then stands."""
    bots = {split_version(label) for label in labels if key(label.partition("@")[0]) == key(ref)}
    return "{}@{}".format(*max(bots, key=lambda bot: bot[1] or 0)) if len(bots) > 1 else None


def numbered(names: Sequence[str]) -> list[str]:
    """For a table at which a bot has several seats."""
    counts = Counter(names)
    return [f"{name}#{names[: at + 1].count(name)}" if counts[name] > 1 else name for at, name in enumerate(names)]
