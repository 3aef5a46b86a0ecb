"""Write bots for Crazy Eights and its relatives, and talk to an arena."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from crazy8_sdk.bot import Bot
from crazy8_sdk.game.actions import Action, ActionKind, IllegalActionError
from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.events import (
    Deal,
    Draw,
    Ending,
    Event,
    NameSuit,
    Pass,
    Penalty,
    Play,
    Reshuffle,
    RoundEnd,
)
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.settings import RulesError
from crazy8_sdk.game.view import Result, View
from crazy8_sdk.params import Param

if TYPE_CHECKING:
    from crazy8_sdk.client.client import Client
    from crazy8_sdk.client.errors import ArenaError
    from crazy8_sdk.game.model import Game

__all__ = [
    "Action",
    "ActionKind",
    "ArenaError",
    "Bot",
    "Card",
    "Client",
    "Deal",
    "Draw",
    "Ending",
    "Event",
    "Game",
    "IllegalActionError",
    "NameSuit",
    "Param",
    "Pass",
    "Penalty",
    "Play",
    "Reshuffle",
    "Result",
    "RoundEnd",
    "Rules",
    "RulesError",
    "View",
]

# A bot starts afresh for every match, and should not pay for importing what it does not use.
_LAZY = {
    "Game": "crazy8_sdk.game.model",
    "Client": "crazy8_sdk.client.client",
    "ArenaError": "crazy8_sdk.client.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
