"""What happens in a game. In a bot's history, cards that its seat did not see are left out."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from crazy8_sdk.game.cards import Card


class Ending(StrEnum):
    OUT = "out"
    BLOCKED = "blocked"
    MOVE_LIMIT = "move_limit"


@dataclass(frozen=True, slots=True)
class Deal:
    """A round begins. `redrawn` were turned up as the starter and shuffled back into the stock."""

    dealer: int
    counts: tuple[int, ...]
    hands: tuple[tuple[Card, ...], ...]
    """By seat, as dealt; empty for the hands that the viewer did not see."""
    starter: Card
    redrawn: tuple[Card, ...] = ()


@dataclass(frozen=True, slots=True)
class Play:
    seat: int
    card: Card
    suit: str | None = None
    call: bool = False
    more: bool = False
    """The same player's next move is another card of this rank."""


@dataclass(frozen=True, slots=True)
class Draw:
    seat: int
    card: Card | None = None


@dataclass(frozen=True, slots=True)
class Pass:
    seat: int


@dataclass(frozen=True, slots=True)
class Penalty:
    """Cards taken for a pick-up, an others-draw or a missed call."""

    seat: int
    count: int
    cards: tuple[Card, ...] = ()


@dataclass(frozen=True, slots=True)
class NameSuit:
    seat: int
    suit: str


@dataclass(frozen=True, slots=True)
class Reshuffle:
    """The discards below the top card become the stock, for the draw or penalty that follows."""


@dataclass(frozen=True, slots=True)
class RoundEnd:
    end: Ending
    points: tuple[int, ...]
    """By seat, the points left in hand."""


Event = Deal | Play | Draw | Pass | Penalty | NameSuit | Reshuffle | RoundEnd
