"""Matches and games while they are being played."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence

from crazy8_arena.match.job import Fault, MatchResult, Note
from crazy8_sdk.game import log, scoring
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.events import Ending

_STALLED = {log.ROUND_END | log.ENDINGS.index(end) for end in (Ending.BLOCKED, Ending.MOVE_LIMIT)}


def places_with_faults(places: Sequence[int], faulted: Collection[int]) -> tuple[int, ...]:
    """Seats at fault share the last place; the others keep their order."""
    return scoring.places([len(places) + 1 if seat in faulted else place for seat, place in enumerate(places)])


class LiveGame:
    __slots__ = ("choice", "faulted", "match", "number", "state")

    def __init__(self, match: LiveMatch, number: int, state: State) -> None:
        self.match = match
        self.number = number
        """In its match."""
        self.state = state
        self.choice = 0
        """A position in `state.legal`. Unless a bot answers, it stays 0: the forced move, or the fallback's."""
        self.faulted: tuple[int, ...] = ()


class LiveMatch:
    def __init__(self, deals: range, most_open: int) -> None:
        self.deals = deals
        self.most_open = most_open
        self.set_aside: list[LiveGame] = []
        """Games that have begun, but wait for others to end before they go on."""
        self.queues: list[list[LiveGame]] = []
        """By seat: where a game waits for the process in that seat."""
        self.first_numbers: list[int] = []
        """By seat: what that process knows the match's first game as. A number in the heat would hint at who plays."""
        self.faults: list[Fault] = []
        self.notes: list[Note] = []
        self.opened = self.ended = self.asked = 0
        self._records = [b""] * len(deals)
        self._places: list[tuple[int, ...]] = [()] * len(deals)
        self._moves = [0] * len(deals)
        self._rounds = self._blocked = 0

    @property
    def in_play(self) -> int:
        return self.opened - self.ended - len(self.set_aside)

    def narrow(self, most_open: int) -> None:
        """Set aside all but the first so many. Every game in play must be in a queue."""
        self.most_open = min(self.most_open, most_open)
        games = [game for queue in self.queues for game in queue if game.match is self]
        games.sort(key=lambda game: game.number)
        self.set_aside[:0] = later = games[self.most_open :]
        for queue in self.queues:
            queue[:] = itertools.filterfalse(set(later).__contains__, queue)

    def close(self, game: LiveGame) -> None:
        number, state = game.number, game.state
        self._records[number] = b"".join(state.log)
        self._places[number] = places_with_faults(state.places, game.faulted) if game.faulted else state.places
        self._moves[number] = state.moves
        self.ended += 1
        self._rounds += state.round + 1
        self._blocked += any(entry[0] in _STALLED for entry in (state.log if state.round else state.log[-1:]))

    def result(self) -> MatchResult:
        places, faults = b"".join(map(bytes, self._places)), sorted(self.faults)
        notes = sorted({note[:3]: note for note in self.notes}.values())  # a turn may have been asked twice
        return MatchResult(self._records, places, self._moves, self.asked, self._rounds, self._blocked, faults, notes)
