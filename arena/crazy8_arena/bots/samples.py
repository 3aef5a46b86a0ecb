"""The sample bots, which every arena has by name."""

from __future__ import annotations

from crazy8_arena.errors import BadInput
from crazy8_arena.names import EVERY_BOT, LADDER, bot_name, key
from crazy8_sdk.samples import samples

__all__ = ["samples", "unreserved_name"]


def unreserved_name(name: str) -> str:
    """The name, checked for a user's bot."""
    name = bot_name(name)
    if key(name) in (*samples(), EVERY_BOT, LADDER):
        raise BadInput(f"the name {name} is reserved; rename the bot, or give it as NAME=PATH")
    return name
