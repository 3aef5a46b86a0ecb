"""A game move by move, as a page shows it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from crazy8_arena.match.job import MatchResult
from crazy8_sdk.game.events import Event
from crazy8_sdk.game.visibility import Snapshot


class Moment(NamedTuple):
    """The first deal or one move, and the position that it led to."""

    mover: int | None
    """`None` for the first deal."""
    events: tuple[Event, ...]
    turn: int
    position: Snapshot
    fault: str | None = None
    """The kind of fault that the mover had at this move."""


class Instalment(NamedTuple):
    """What a person is told at one time."""

    moments: Sequence[Moment]
    result: MatchResult | None = None
    """With the last one. It holds every card."""
