"""What a player can do."""

from __future__ import annotations

from enum import StrEnum
from typing import Any, NamedTuple

from crazy8_sdk.game.cards import Card


class IllegalActionError(ValueError):
    """An action that the rules do not allow in this position."""


class ActionKind(StrEnum):
    PLAY = "play"
    DRAW = "draw"
    PASS = "pass"
    TAKE = "take"
    NAME_SUIT = "name_suit"


class _Parts(NamedTuple):
    kind: ActionKind
    card: Card | None
    suit: str | None
    call: bool


class Action(_Parts):
    """One move. `suit` is the suit named with a wild card; `call` is the call "last card".

    With `more`, the turn goes on, and the player must next play another card of this rank. That is an attribute and no
    part of the tuple, since bots may unpack an action into four names.
    """

    __slots__ = ()
    more = False

    def __new__(
        cls, kind: ActionKind, card: Card | None = None, suit: str | None = None, call: bool = False, more: bool = False
    ) -> Action:
        return tuple.__new__(_WithMore if more else cls, (kind, card, suit, call))

    def _replace(self, **changes: Any) -> Action:
        parts: dict[str, Any] = self._asdict() | {"more": self.more} | changes
        return Action(**parts)

    __replace__ = _replace

    @staticmethod
    def play(card: Card | str, suit: str | None = None, call: bool = False, more: bool = False) -> Action:
        return Action(ActionKind.PLAY, Card.parse(card) if isinstance(card, str) else card, _cased(suit), call, more)

    @staticmethod
    def draw() -> Action:
        return Action(ActionKind.DRAW)

    @staticmethod
    def pass_turn() -> Action:
        return Action(ActionKind.PASS)

    @staticmethod
    def take() -> Action:
        """Take the cards of a pending pick-up."""
        return Action(ActionKind.TAKE)

    @staticmethod
    def name_suit(suit: str) -> Action:
        """The dealer's choice of suit when the starter is wild."""
        return Action(ActionKind.NAME_SUIT, suit=_cased(suit))

    def __str__(self) -> str:
        if self.kind == ActionKind.NAME_SUIT:
            return f"name {self.suit}"
        card = f" {self.card}" if self.card else ""
        naming = f" naming {self.suit}" if self.suit else ""
        more = " and more" if self.more else ""
        return f"{self.kind}{card}{naming}{more}{' calling last card' if self.call else ''}"

    def __repr__(self) -> str:
        return f"<{self}>"


class _WithMore(Action):
    __slots__ = ()
    more = True
    __hash__ = Action.__hash__

    def __eq__(self, other: object) -> bool:
        return type(other) is _WithMore and tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def _cased(suit: str | None) -> str | None:
    """Suits, like cards, may be written in any letter case."""
    if not isinstance(suit, str):
        return suit
    return suit.upper() if len(suit) == 1 else suit.lower()


def plays_among(legal: tuple[Action, ...], multiples: bool) -> tuple[Action, ...]:
    """Relies on the engine's order: plays first, a calling form ahead, and at most one other action after them."""
    if not legal or legal[0].card is None:
        return ()
    if multiples and (going_on := {action.card for action in legal if action.more}):
        legal = tuple(action for action in legal if action.more or action.card not in going_on)
    if legal[0].call:
        return tuple(action for action in legal if action.call)
    return legal if legal[-1].card else legal[:-1]
