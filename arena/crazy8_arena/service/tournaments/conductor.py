"""Between a tournament's format and the store: what is left to play, and keeping what has come to count."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import HeatJob, HeatResult, MatchResult, Sitting
from crazy8_arena.match.played import Played
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.store.matches import Logs
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.schedule import Heat, Match


class Conductor:
    def __init__(self, store: Store, tournament: StoredTournament) -> None:
        self._store, self._tournament = store, tournament
        self._format = tournament.plan.begin(tournament.seed)
        self._landed: dict[int, tuple[MatchResult, Logs]] = {}

    @property
    def decided(self) -> bool:
        return self._format.decided

    def remaining(self) -> Iterator[Heat | None]:
        """As `Format.work`, less what an earlier run has stored."""
        stored = self._store.matches.played(self._tournament.number)
        for heat in self._format.work():
            if heat is None or heat[0].number not in stored:
                yield heat
            elif self._format.JUDGES:
                for match in heat:
                    self._format.add(match, self._stored(match))
            if self._format.objection:
                raise ArenaFailure(f"{self._tournament.id} cannot go on, for {self._format.objection}")

    def job(self, heat: Heat, runner: RunnerSpec) -> HeatJob:
        plan, variant, store = self._tournament.plan, heat[0].variant, self._store
        processes = [bot for _, bot in {place for match in heat for place in enumerate(match.seating)}]
        bots = {bot: store.packages.get(plan.entrants[bot].hash) for bot in set(processes)}
        known = {at: pace.memory for at, pace in store.paces.of(bot.hash for bot in bots.values()).items()}
        memory = sum(known.get(bots[bot].hash) or runner.limits.memory_mb << 20 for bot in processes)
        sittings = tuple(Sitting(match.seating, match.deals) for match in heat)
        seed = self._tournament.seed
        job = HeatJob(variant, plan.rules[variant], seed, bots, sittings, plan.clock, runner, plan.shuffle, memory)
        return replace(job, params={bot: its for m in heat for bot, its in zip(m.seating, m.params, strict=False)})

    def land(self, heat: Heat, job: HeatJob, result: HeatResult) -> None:
        """All that counts from now on is stored in one transaction."""
        counted: list[Match] = []
        for at, (match, its) in enumerate(zip(heat, result.matches, strict=True)):
            logs = [(seat, heat[seat.matches[-1]].games[-1]) for seat in result.seats if seat.matches[0] == at]
            self._landed[match.number] = its, logs
            faults = [sum(fault.seat == seat for fault in its.faults) for seat in range(len(match.seating))]
            played = Played(match.variant, match.seating, its.records, its.places, faults, match.params)
            counted += self._format.add(match, played)
        with self._store.database.write():
            self._store.paces.observe(job, result)
            processes = [process for match in counted for process, _ in self._landed[match.number][1]]
            self._store.timings.add(self._tournament.number, processes)
            for match in counted:
                self._store.matches.add(self._tournament.number, match, *self._landed.pop(match.number))
            if counted:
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
        records = matches.records(number, match.games)
        return Played(match.variant, match.seating, records, stored.places, stored.faults, stored.params)
