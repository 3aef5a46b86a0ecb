"""Playing a comparison: storing its stages in order until it is decided."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from crazy8_arena.compare.judge import Judge, Played
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import MatchResult
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.plan import COMPARISON_METHOD
from crazy8_arena.tournament.schedule import Match, StagedSchedule


class Stages:
    """Matches may end in any order, and free workers may run ahead. Only whole stages are stored, in order, and none
    after the deciding one. So a comparison holds the same games with any workers, and after any interruption.
    """

    def __init__(self, store: Store, tournament: StoredTournament) -> None:
        plan = tournament.plan
        assert plan.comparison and isinstance(plan.schedule, StagedSchedule)
        if plan.comparison.method != COMPARISON_METHOD:
            raise ArenaFailure("another release began this comparison, by another method; cancel it and start again")
        self._store, self._tournament, self._schedule = store, tournament, plan.schedule
        self._judge = Judge(plan.comparison, plan.schedule, plan.rules)
        self._stages = plan.schedule.stages(tournament.seed)
        self._landed: dict[int, MatchResult] = {}
        self._stage = next(self._stages, [])
        while self._stage and self._stage[0].number < tournament.matches_played:
            self._judge.add(map(self._stored, self._stage))
            self._stage = next(self._stages, [])

    @property
    def over(self) -> bool:
        return not self._stage

    def remaining(self) -> Iterator[Match]:
        return itertools.islice(self._schedule.matches(self._tournament.seed), self._tournament.matches_played, None)

    def land(self, match: Match, result: MatchResult) -> None:
        self._landed[match.number] = result
        while self._stage and all(match.number in self._landed for match in self._stage):
            results = [self._landed.pop(match.number) for match in self._stage]
            self._judge.add(map(_played, self._stage, results))
            decided = self._judge.verdict != "undecided"
            self._save(results, decided)
            self._stage = [] if decided else next(self._stages, [])

    def publish(self) -> None:
        tournament = self._tournament
        result = self._judge.result(tournament.id, [entrant.label for entrant in tournament.plan.entrants])
        self._store.tournaments.set_comparison(tournament.number, result)

    def _save(self, results: Sequence[MatchResult], decided: bool) -> None:
        store, tournament, plan = self._store, self._tournament, self._tournament.plan
        with store.database.write():
            for match, result in zip(self._stage, results, strict=True):
                store.matches.add(tournament.number, match, result)
            self.publish()
            if decided:  # from here on it is a whole tournament of this many deals
                shorter = replace(plan.schedule, deals=self._judge.deals)
                store.tournaments.set_plan(tournament.number, replace(plan, schedule=shorter))

    def _stored(self, match: Match) -> Played:
        results, number = self._store.matches, self._tournament.number
        stored = results.match_of(number, match.first_game)
        assert stored is not None
        return Played(match, results.records(number, stored.games), stored.places, stored.faults)


def _played(match: Match, result: MatchResult) -> Played:
    faults = Counter(fault.seat for fault in result.faults)
    return Played(match, result.records, result.places, [faults[seat] for seat in range(len(match.seating))])
