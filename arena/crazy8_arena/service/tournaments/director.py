"""The queue of tournaments. A few run at once and share the pool, so a short one need not wait for a long one."""

from __future__ import annotations

import logging
import math
import threading
from collections import deque
from collections.abc import Callable
from typing import Protocol

from crazy8_arena.errors import ArenaFailure, ArenaProblem, Outage
from crazy8_arena.match.job import HeatJob, HeatResult
from crazy8_arena.names import LADDER, LOCAL_USER
from crazy8_arena.service.isolation import Runners
from crazy8_arena.service.people.quotas import charge_begun
from crazy8_arena.service.tournaments.conductor import Conductor
from crazy8_arena.service.tournaments.execution import Execution
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.schedule import Heat
from crazy8_arena.workers.pool import Pool
from crazy8_arena.workers.priority import LowPriorityPool

# Counted apart, so that entrants' private tournaments can never hold up a final. The ladder limits its own rounds.
_MOST_RUNNING = {"private": 4, "public": 2, "ladder": math.inf}
_LOOK_FOR_WORKERS_EVERY = 2.0
_log = logging.getLogger(__name__)


class Timekeeper(Protocol):
    """What the ladder has to say about the heats of its rounds, which it knows by their seed."""

    def is_urgent(self, seed: str) -> bool: ...

    def limited(self, job: HeatJob) -> HeatJob:
        """With its allowances."""

    def landed(self, job: HeatJob, result: HeatResult) -> str | None:
        """Why the round must be dropped, if a process overran."""


class _Run:
    def __init__(self, tournament: StoredTournament, by_admin: bool) -> None:
        self.tournament = tournament
        self.by_admin = by_admin
        self.execution: Execution | None = None
        self.stopped = False

    def stop(self) -> None:
        self.stopped = True
        if self.execution:
            self.execution.stop()


class Director:
    def __init__(
        self,
        store: Store,
        pool: Pool,
        runners: Runners,
        played: Callable[[StoredTournament], None],
        timekeeper: Timekeeper,
    ) -> None:
        """`played` is called when a tournament's last match is stored, before it counts as finished."""
        self._store = store
        self._pool = pool
        self._timekeeper = timekeeper
        self._low_pools = {
            "private": LowPriorityPool(pool, self._private_room),
            LADDER: LowPriorityPool(pool, self._ladder_room, lambda job: not timekeeper.is_urgent(job.seed)),
        }
        self._runners = runners
        self._played = played
        self._changed = threading.Condition()
        self._changes = 0
        self._queue: deque[StoredTournament] = deque()
        self._running: dict[int, _Run] = {}
        self._unrecorded: dict[int, str] = {}
        self._stranded: set[int] = set()
        self._stopping = False

    def pick_up_work(self) -> None:
        """For an arena that has nobody at its keyboard: resume what is unfinished, now and after each outage."""
        for tournament in self._store.tournaments.unfinished():
            self.enqueue(tournament)
        threading.Thread(target=self._resume_after_outages, name="resuming", daemon=True).start()

    def enqueue(self, tournament: StoredTournament) -> None:
        with self._changed:
            if self.is_live(tournament.number):
                return
            if self._stopping or (tournament.kind == LADDER and self._store.ladder.paused):
                self._record(tournament.number, "interrupted")
            elif self._record(tournament.number, "queued"):
                self._queue.append(tournament)
                self._start_next()

    def interrupt_ladder(self) -> None:
        """Stop its rounds, and wait until they have stopped. Stored heats stay."""
        with self._changed:
            runs = [run for run in self._running.values() if run.tournament.kind == LADDER]
            for run in runs:
                run.stop()
            self._changed.wait_for(lambda: not any(run in self._running.values() for run in runs))

    def cancel(self, number: int, reason: str | None = None) -> None:
        with self._changed:
            run = self._running.get(number)
            with self._store.database.write():
                self._store.tournaments.set_status(number, "cancelled", reason)
                if run and run.execution and run.tournament.kind == "private":
                    charge_begun(self._store, run.tournament, run.execution.games_begun, run.execution.matches_begun)
            self._queue = deque(waiting for waiting in self._queue if waiting.number != number)
            if run:
                run.stop()
            self.notify()

    def is_live(self, number: int) -> bool:
        with self._changed:
            return number in self._running or any(waiting.number == number for waiting in self._queue)

    def live(self) -> list[StoredTournament]:
        """Those that run or wait, as they stand now."""
        return self._store.tournaments.find(live=True) if not self.idle else []

    @property
    def capacity(self) -> int:
        return self._pool.capacity()

    @property
    def idle(self) -> bool:
        return not self._running and not self._queue

    def awaits_workers(self, number: int) -> bool:
        """Whether an outage paused it, so that it will resume by itself."""
        with self._changed:
            return number in self._stranded

    def unrecorded_pause(self, number: int) -> str | None:
        """Why the tournament is paused, if the store could not be told so."""
        return self._unrecorded.get(number)

    def games_in_flight(self, number: int) -> int:
        run = self._running.get(number)
        return run.execution.games_in_flight if run and run.execution else 0

    def notify(self) -> None:
        with self._changed:
            self._changes += 1
            self._changed.notify_all()

    def wait_for_change(self, seen: int, timeout: float) -> int:
        """Block until something has started, ended or been submitted since the last return value, `seen`."""
        with self._changed:
            self._changed.wait_for(lambda: self._changes != seen, timeout)
            for number, reason in list(self._unrecorded.items()):  # the disk may have room again
                self._record(number, "paused", reason)
            return self._changes

    def stop(self) -> None:
        """Interrupt everything. Stored heats stay, so it can all be resumed."""
        with self._changed:
            self._stopping = True
            while self._queue:
                self._record(self._queue.pop().number, "interrupted")
            for run in self._running.values():
                run.stop()
            self._changed.wait_for(lambda: not self._running)

    def _record(self, number: int, status: str, reason: str | None = None) -> bool:
        """Whether the status was stored. If not, as on a full disk, the tournament is paused in memory."""
        try:
            self._store.tournaments.set_status(number, status, reason)
        except ArenaFailure as failure:
            self._unrecorded[number] = reason or str(failure)
            return False
        self._unrecorded.pop(number, None)
        return True

    def _start_next(self) -> None:
        for tournament in [] if self._stopping else list(self._queue):
            alike = sum(run.tournament.kind == tournament.kind for run in self._running.values())
            if alike < _MOST_RUNNING[tournament.kind]:
                self._queue.remove(tournament)
                if self._record(tournament.number, "running"):
                    run = self._running[tournament.number] = _Run(tournament, self._is_an_admins(tournament))
                    threading.Thread(target=self._conduct, args=(run,), daemon=True).start()
        for pool in self._low_pools.values():
            pool.reconsider()
        self.notify()

    def _is_an_admins(self, tournament: StoredTournament) -> bool:
        if tournament.kind == "private":
            return tournament.owner == LOCAL_USER or self._store.tokens.is_admin(tournament.owner)
        return tournament.kind != LADDER

    def _ladder_room(self, workers: int) -> int:
        """What admins' tournaments leave. With no workers a heat is still submitted, to learn of the outage."""
        workers = max(1, workers)
        taken = sum(run.tournament.workers or workers for run in self._running.copy().values() if run.by_admin)
        return max(0, workers - taken)

    def _private_room(self, workers: int) -> int:
        """Half the workers while others want them. A single one is shared in turn, except with an urgent round."""
        running = [run.tournament for run in self._running.copy().values()]
        rounds = [each for each in running if each.kind == LADDER] if self._ladder_room(workers) else []
        if any(self._timekeeper.is_urgent(each.seed) for each in rounds):
            return workers // 2
        return max(1, workers // 2) if rounds or any(each.kind == "public" for each in running) else workers + 1

    def _resume_after_outages(self) -> None:
        with self._changed:
            while not self._changed.wait_for(lambda: self._stopping, _LOOK_FOR_WORKERS_EVERY):
                for number in sorted(self._stranded) if self._pool.capacity() else ():
                    if not (tournament := self._store.tournaments.get(number)).ended:
                        self.enqueue(tournament)
                    self._stranded.discard(number)

    def _conduct(self, run: _Run) -> None:
        status, reason, stranded = "paused", None, False
        try:
            status = "finished" if self._play(run) else "interrupted"
        except ArenaProblem as problem:
            reason, stranded = str(problem), isinstance(problem, Outage)
        except Exception as error:
            _log.exception("tournament %s failed", run.tournament.id)
            reason = f"{type(error).__name__}: {error}"
        with self._changed:
            del self._running[run.tournament.number]
            if stranded:
                self._stranded.add(run.tournament.number)
            self.notify()
            try:
                self._record(run.tournament.number, status, reason)
            finally:
                self._start_next()

    def _play(self, run: _Run) -> bool:
        store = self._store
        tournament = store.tournaments.get(run.tournament.number)
        conductor, runner = Conductor(store, tournament), self._runners.require(tournament.runner)

        def job_for(heat: Heat) -> HeatJob:
            job = conductor.job(heat, runner)
            return self._timekeeper.limited(job) if tournament.kind == LADDER else job

        def land(heat: Heat, job: HeatJob, result: HeatResult) -> None:
            if tournament.kind == LADDER and (reason := self._timekeeper.landed(job, result)):
                self.cancel(tournament.number, reason)
                return
            conductor.land(heat, job, result)
            if conductor.decided:
                run.stop()

        pool = self._low_pools.get(tournament.kind, self._pool)
        run.execution = Execution(pool, job_for, land, tournament.workers)
        if not ((not run.stopped and run.execution.play(conductor.remaining())) or conductor.decided):
            return False
        if tournament.kind != LADDER:  # few rounds are ever looked at alone
            self._played(store.tournaments.get(tournament.number))
        return True
