"""Views taken straight from a game in this process, equal to those that the arena would send."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from crazy8_sdk.game import log
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.events import Event, as_seen_by
from crazy8_sdk.game.view import Result, Seat, View


class Snapshot(NamedTuple):
    hand: bytes
    legal: tuple[int, ...]
    top: int
    suit: int
    top_is_wild: bool
    counts: tuple[int, ...]
    stock: int
    scores: tuple[int, ...]
    direction: int
    pick_up: int
    drawn: int
    dealer: int
    round: int
    move: int


class Heard:
    """Holds only events already stripped of hidden cards, so a view has no way back to the state."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.marks = [0]

    def add(self, events: Iterable[Event]) -> int:
        """Returns the instalment's number."""
        self.events += events
        self.marks.append(len(self.events))
        return len(self.marks) - 1

    def branch(self) -> Heard:
        """Shares the events, but ending an instalment there does not end one here."""
        other = Heard()
        other.events, other.marks = self.events, self.marks[-1:]
        return other

    def through(self, instalment: int) -> tuple[Event, ...]:
        return tuple(self.events[: self.marks[instalment]])


class Watcher:
    """Follows one game from one seat."""

    def __init__(self, state: State, seat: int, past: Iterable[Event] = ()) -> None:
        """`past` are events from before the state's own log."""
        self._state = state
        self._seat = Seat(state.table, seat)
        self._heard = Heard()
        self._heard.events += [as_seen_by(event, seat) for event in past]
        self._read = 0

    def view(self, *, peek: bool = False) -> View:
        state, seat = self._state, self._seat.number
        facts = Snapshot(
            hand=bytes(state.hands[seat]),
            legal=state.legal if state.seat == seat else (),
            top=state.discards[-1],
            suit=state.suit,
            top_is_wild=state.named,
            counts=tuple(map(len, state.hands)),
            stock=len(state.stock),
            scores=state.scores,
            direction=state.direction,
            pick_up=state.pick_up,
            drawn=state.drawn,
            dealer=state.dealer,
            round=state.round,
            move=state.moves,
        )
        heard = self._heard.branch() if peek else self._heard
        return View(self._seat, facts, heard, self._catch_up(heard))

    def result(self) -> Result:
        history = self._heard.through(self._catch_up(self._heard))
        return Result(self._seat.number, self._state.places, self._state.scores, history)

    def _catch_up(self, heard: Heard) -> int:
        deck = self._state.table.deck
        unheard = self._state.log[self._read :]
        self._read += len(unheard)
        return heard.add([as_seen_by(log.decode(entry, deck), self._seat.number) for entry in unheard])
