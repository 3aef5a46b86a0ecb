"""Between a tournament's format and the store: what is left to play, and keeping what has come to count."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from crazy8_arena.match.job import MatchResult
from crazy8_arena.match.played import Played
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.schedule import Match


class Conductor:
    def __init__(self, store: Store, tournament: StoredTournament) -> None:
        self._store, self._tournament = store, tournament
        self._format = tournament.plan.begin(tournament.seed)
        self._landed: dict[int, MatchResult] = {}

    @property
    def decided(self) -> bool:
        return self._format.decided

    def remaining(self) -> Iterator[Match | None]:
        """As `Format.work`, less what an earlier run has stored."""
        stored = self._store.matches.played(self._tournament.number)
        for match in self._format.work():
            if match is None or match.number not in stored:
                yield match
            elif self._format.JUDGES:
                self._format.add(match, self._stored(match))

    def land(self, match: Match, result: MatchResult) -> None:
        self._landed[match.number] = result
        faults = [sum(fault.seat == seat for fault in result.faults) for seat in range(len(match.seating))]
        counted = self._format.add(match, Played(match.variant, match.seating, result.records, result.places, faults))
        if counted:
            with self._store.database.write():
                for each in counted:
                    self._store.matches.add(self._tournament.number, each, self._landed.pop(each.number))
                self.publish()

    def publish(self) -> None:
        tournament, plan, tournaments = self._tournament, self._tournament.plan, self._store.tournaments
        if outcome := self._format.outcome(tournament.id, plan.labels):
            tournaments.set_outcome(tournament.number, outcome)
        if self._format.schedule != plan.schedule:
            tournaments.set_plan(tournament.number, replace(plan, schedule=self._format.schedule))

    def _stored(self, match: Match) -> Played:
        matches, number = self._store.matches, self._tournament.number
        stored = matches.match_of(number, match.first_game)
        assert stored is not None
        return Played(match.variant, match.seating, matches.records(number, match.games), stored.places, stored.faults)
