"""Reading text and TOML as people save them."""

from __future__ import annotations

import codecs
import logging
import re
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from crazy8_sdk.client.errors import ArenaError

MAX_TEXT_BYTES = 1 << 20
MAX_DEPTH = 32
MAX_ITEMS = 50_000
MAX_WORD = 1000
_NO_TEXT = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_STRING_OR_HARD_SPACE = r"""("[^"\n]*"|'[^'\n]*'|#[^\n]*)|[\u00a0\u202f]"""
# Each of these matches once it has begun, even if it is never closed, so the scan never goes back.
_STRING_OR_COMMENT = r"""("{3}|'{3}).*?(?:\1(?:(?<=")"{1,2}|(?<=')'{1,2})?|\Z)|"[^"\n]*"?|'[^'\n]*'?|#[^\n]*"""
_log = logging.getLogger(__name__)


class Decoded(NamedTuple):
    text: str
    encoding: str
    """As Python names it, such as `utf-8` or `cp1252`."""

    @property
    def is_unicode(self) -> bool:
        return self.encoding.startswith("utf")

    def how_read(self, label: str) -> str:
        """Of text that is not Unicode, with a word from which its owner can tell whether that was right."""
        word = next((word for word in re.findall(r'[^\s,;|"]+', self.text) if not word.isascii()), "")
        return (
            f"{label} is not Unicode, so it was read as Western European ({self.encoding}), which gives {word[:40]!r}."
        )


def decode(data: bytes, encoding: str = "utf-8") -> Decoded:
    """By its byte order mark, or else as `encoding`, or else as Western European text. Line ends become `\\n`."""
    if data in _NO_TEXT:  # the library would log that it could not decode it
        return Decoded("", codecs.lookup(encoding).name)
    from bs4.dammit import UnicodeDammit  # only here, since bots import the SDK without it

    # Latin-1 takes any bytes, so the library never goes on to guess.
    read = UnicodeDammit(data, user_encodings=[encoding, "cp1252", "latin-1"])
    text = re.sub(r"\r\n?", "\n", read.unicode_markup or "")
    return Decoded(text, codecs.lookup(read.original_encoding or encoding).name)


@lru_cache(maxsize=8)  # a file is often read several times, and one warning is enough
def decode_and_tell(data: bytes, label: str) -> str:
    """For a file whose encoding cannot be named."""
    decoded = decode(data)
    if not decoded.is_unicode:
        _log.warning("%s If that is wrong, save it as UTF-8.", decoded.how_read(label))
    return decoded.text


def read_bytes(path: Path, label: str | None = None) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise ArenaError(f"cannot read {label or path}: {error.strerror}") from None
    if len(data) > MAX_TEXT_BYTES:
        raise ArenaError(f"{label or path} is larger than the limit of {MAX_TEXT_BYTES >> 20} MB")
    return data


def read_toml(path: Path, label: str | None = None) -> dict[str, Any]:
    """The file's table, with its top-level keys in lower case."""
    text = toml_text(path, label)
    try:
        return lower_keys(tomllib.loads(text))
    except ValueError as error:
        raise ArenaError(f"{label or path} is not valid TOML: {error}{_hint(text, str(error))}") from None


def toml_text(path: Path, label: str | None = None) -> str:
    """Ready to be parsed."""
    label = label or str(path)
    text = decode_and_tell(read_bytes(path, label), label)
    # Text pasted from a web page brings no-break spaces, which TOML does not count as spaces.
    text = re.sub(_STRING_OR_HARD_SPACE, lambda found: found[1] or " ", text)
    check_shape(text, label)
    return text


def check_shape(text: str, label: str) -> None:
    """Refuse TOML or JSON that is small but costly to parse. A dotted key, for one, costs the square of its length."""
    if len(text) > MAX_TEXT_BYTES:
        raise ArenaError(f"{label} is larger than the limit of {MAX_TEXT_BYTES >> 20} MB")
    unescaped = re.sub(r'\\[\\"]', "_", text)
    bare = re.sub(_STRING_OR_COMMENT, lambda found: "\n" * found[0].count("\n"), unescaped, flags=re.DOTALL)
    depth = dots = items = 0
    for found in re.finditer(r"[][{}.,=\n]|[^][{}.,=\s]+", bare):
        token, problem = found[0], None
        depth = max(0, depth + (token in "[{") - (token in "]}"))
        dots = 0 if token in "[]{},=\n" else dots + (token == ".")
        items += token in "[{.,="
        if dots >= MAX_DEPTH:
            problem = f"has a dotted key with more than the limit of {MAX_DEPTH} parts"
        elif depth > MAX_DEPTH:
            problem = f"is nested more deeply than the limit of {MAX_DEPTH} levels"
        elif len(token) > MAX_WORD:
            problem = f"has a number or key longer than the limit of {MAX_WORD:,} characters"
        elif items > MAX_ITEMS:
            problem = f"has more than the limit of {MAX_ITEMS:,} keys and values"
        if problem:
            line = bare.count("\n", 0, found.start()) + 1
            raise ArenaError(f"{label} {problem} (at line {line})")


def lower_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """`Move-MS` becomes `move_ms`."""
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        name = str(key).strip().lower().replace("-", "_")
        if name in lowered:
            raise ArenaError(f"the key {name} is given twice")
        lowered[name] = value
    return lowered


def _hint(text: str, error: str) -> str:
    found = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(found[1]) - 1] if found else ""
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return '; use straight quotes (") instead of curly ones'
    if line.lstrip().startswith("```"):
        return "; delete the lines of ``` that came with the pasted text"
    if "\\" in line:
        return "; write paths with / or put them in single quotes"
    if "Invalid value" in error:
        return "; text needs quotes around it, and true and false are lower case"
    return ""
