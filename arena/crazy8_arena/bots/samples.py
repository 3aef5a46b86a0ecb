"""The sample bots, which every arena has by name."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from crazy8_arena.errors import BadInput
from crazy8_arena.names import EVERY_BOT, LADDER, bot_name, key

_PACKAGE = Path(__file__).parent.parent


@cache
def samples() -> dict[str, Path]:
    """Each sample's file. A wheel holds them inside the package; a checkout keeps them at its top."""
    installed = _PACKAGE / "sample_bots"
    folder = installed if installed.is_dir() else _PACKAGE.parent.parent / "sample_bots" / "python"
    return {path.parent.name: path for path in sorted(folder.glob("*/bot.py"))}


def unreserved_name(name: str) -> str:
    """The name, checked for a user's bot."""
    name = bot_name(name)
    if key(name) in (*samples(), EVERY_BOT, LADDER):
        raise BadInput(f"the name {name} is reserved; rename the bot, or give it as NAME=PATH")
    return name
