"""Views taken straight from a game in this process, equal to those that the arena would send."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from crazy8_sdk.game import log
from crazy8_sdk.game.cards import Deck
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.events import Event
from crazy8_sdk.game.view import Result, View, Viewpoint
from crazy8_sdk.game.visibility import as_seen_by, position_seen_by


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
        self._viewpoint = Viewpoint(state.table, seat)
        self._heard = Heard()
        self._heard.events += [as_seen_by(event, seat) for event in past]
        self._read = 0

    def view(self, *, peek: bool = False) -> View:
        facts = position_seen_by(self._state, self._viewpoint.seat)
        heard = self._heard.branch() if peek else self._heard
        return View(self._viewpoint, facts, heard, self._catch_up(heard))

    def result(self) -> Result:
        history = self._heard.through(self._catch_up(self._heard))
        return Result(self._viewpoint.seat, self._state.places, self._state.scores, history)

    def _catch_up(self, heard: Heard) -> int:
        deck, seat = self._state.table.deck, self._viewpoint.seat
        unheard = self._state.log[self._read :]
        self._read += len(unheard)
        return heard.add([(_short_event if len(entry) < 4 else _event)(entry, deck, seat) for entry in unheard])


def _event(entry: bytes, deck: Deck, seat: int) -> Event:
    return as_seen_by(log.decode(entry, deck), seat)


# Plays and draws recur in every game, and decoding them anew would cost more than most bots' choices.
_short_event = lru_cache(maxsize=16_384)(_event)
