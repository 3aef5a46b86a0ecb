"""A format shown the refereed games again, to see that it would have played just these and then stopped."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from crazy8_arena.match.played import Played
from crazy8_arena.tournament.formats.base import Format
from crazy8_arena.tournament.schedule import Match, Schedule


class Refereed(NamedTuple):
    record: bytes
    places: Sequence[int]
    faulted: Sequence[int]
    check_place: Callable[[Match], None] | None
    """For a game whose match could not be foreseen."""
    params: Sequence[Mapping[str, float]]


class Rerun:
    """Holds a game only until its match is whole, and all before it."""

    def __init__(self, format: Format) -> None:
        self.format = format
        self.matches: list[Match] = []
        """Those that the format has asked for."""
        self._work = (match for heat in format.work() for match in heat or [None])
        self._games: dict[int, Refereed] = {}
        self._next_game = 0
        self._wanted = self._ask()

    def add(self, number: int, game: Refereed) -> None:
        if self._wanted:
            self._games[number] = game
        while (match := self._wanted) and self._next_game in self._games:
            if check_place := self._games[self._next_game].check_place:
                check_place(match)
            self._next_game += 1
            if self._next_game == match.games.stop:
                self.format.add(match, self._played(match))
                self._wanted = self._ask()

    def close(self, finished: bool) -> None:
        """After a gap, it asks for the rest of that stage. A cancelled tournament may have those games, but no more."""
        if self._wanted and not self.format.FORESEEN:
            self.matches += filter(None, itertools.takewhile(bool, self._work))
            for number, game in self._games.items():
                match = self.matches[bisect.bisect(self.matches, number, key=lambda match: match.first_game) - 1]
                if game.check_place and not finished:
                    game.check_place(match)

    def problem(self, stated: Schedule, games: int, finished: bool) -> str | None:
        """For once all the games have been added."""
        name, deals = self.format.NAME, self.format.schedule.deals
        if self.format.objection:
            return self.format.objection
        if self._wanted and finished:
            return f"the {name} stops undecided after {stated.deals:,} of {deals:,} deals, so later games are missing"
        if deals < stated.deals:
            return f"the {name} was decided after {deals:,} deals, but went on to {stated.deals:,}"
        if not self._wanted and games > self._next_game:
            return f"the {name} was over after {self._next_game:,} games, but has {games:,}"
        if finished and stated != self.format.schedule:
            return f"its schedule has {stated.games:,} games, but the {name} took {self.format.schedule.games:,}"
        return None

    def _ask(self) -> Match | None:
        match = None if self.format.decided else next(self._work, None)
        self.matches += [match] if match else []
        return match

    def _played(self, match: Match) -> Played:
        games = [self._games.pop(number) for number in match.games]
        faults = [sum(seat in game.faulted for game in games) for seat in range(len(match.seating))]
        places = b"".join(bytes(game.places) for game in games)
        params = games[0].params if all(game.params == games[0].params for game in games) else ()
        return Played(match.variant, match.seating, [game.record for game in games], places, faults, params)
