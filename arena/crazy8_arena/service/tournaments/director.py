"""The queue of tournaments. A few run at once and share the pool, so a short one need not wait for a long one."""

from __future__ import annotations

import logging
import threading
from collections import deque
from collections.abc import Callable
from functools import partial

from crazy8_arena.errors import ArenaFailure, ArenaProblem, Outage
from crazy8_arena.match.job import HeatJob, HeatResult
from crazy8_arena.names import LADDER
from crazy8_arena.service.isolation import Runners
from crazy8_arena.service.people.quotas import charge_begun
from crazy8_arena.service.tournaments.conductor import Conductor
from crazy8_arena.service.tournaments.execution import Execution
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.schedule import Heat
from crazy8_arena.workers.pool import Pool
from crazy8_arena.workers.priority import LowPriorityPool

# Counted apart, so that entrants' private tournaments can never hold up the ladder or a final.
_MOST_RUNNING = {"private": 4, "public": 2, "ladder": 1}
_LOOK_FOR_WORKERS_EVERY = 2.0
_log = logging.getLogger(__name__)


class _Run:
    def __init__(self, tournament: StoredTournament) -> None:
        self.tournament = tournament
        self.execution: Execution | None = None
        self.stopped = False

    def stop(self) -> None:
        self.stopped = True
        if self.execution:
            self.execution.stop()


class Director:
    def __init__(self, store: Store, pool: Pool, runners: Runners, played: Callable[[StoredTournament], None]) -> None:
        """`played` is called when a tournament's last match is stored, before it counts as finished."""
        self._store = store
        self._pool = pool
        self._private_pool = LowPriorityPool(pool, self._public_work)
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
            status = "interrupted" if self._stopping else "queued"
            if not self.is_live(tournament.number) and self._record(tournament.number, status):
                self._queue.append(tournament)
                self._start_next()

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
                    run = self._running[tournament.number] = _Run(tournament)
                    threading.Thread(target=self._conduct, args=(run,), daemon=True).start()
        self._private_pool.reconsider()
        self.notify()

    def _public_work(self) -> bool:
        return any(run.tournament.kind != "private" for run in self._running.copy().values())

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
            if stranded and run.tournament.kind != LADDER:  # the ladder sees to its own rounds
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

        def land(heat: Heat, job: HeatJob, result: HeatResult) -> None:
            conductor.land(heat, job, result)
            if conductor.decided:
                run.stop()

        pool = self._private_pool if tournament.kind == "private" else self._pool
        run.execution = Execution(pool, partial(conductor.job, runner=runner), land, tournament.workers)
        if not ((not run.stopped and run.execution.play(conductor.remaining())) or conductor.decided):
            return False
        self._played(store.tournaments.get(tournament.number))
        return True
