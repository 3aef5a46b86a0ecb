"""Playing a schedule on a pool: a few heats in flight, each stored as it ends, and replayed if the arena fails."""

from __future__ import annotations

import queue
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import HeatJob, HeatResult
from crazy8_arena.tournament.schedule import Heat
from crazy8_arena.workers.pool import REPLAYS, Pool


class Execution:
    def __init__(
        self,
        pool: Pool,
        job_for: Callable[[Heat], HeatJob],
        store: Callable[[Heat, HeatJob, HeatResult], None],
        most_at_once: int | None = None,
    ) -> None:
        self._pool = pool
        self._job_for = job_for
        self._store = store
        self._most_at_once = most_at_once
        self._flying: dict[Future[HeatResult], tuple[Heat, HeatJob, int]] = {}
        self._landed: queue.SimpleQueue[Future[HeatResult] | None] = queue.SimpleQueue()
        self._progress: dict[int, int] = {}
        self._stopped = False
        self.games_begun = self.matches_begun = 0

    @property
    def games_in_flight(self) -> int:
        """Games that have ended in heats not yet stored."""
        return sum(self._progress.copy().values())

    def stop(self) -> None:
        """From any thread. Unfinished heats are dropped."""
        self._stopped = True
        self._landed.put(None)

    def play(self, heats: Iterable[Heat | None]) -> bool:
        """Whether all were played. At a `None` it awaits a result. Raises `ArenaFailure` if one fails too often."""
        waiting = iter(heats)
        try:
            while not self._stopped:
                while len(self._flying) < self._room() and (heat := next(waiting, None)):
                    self.games_begun += sum(len(match.deals) for match in heat)
                    self.matches_begun += len(heat)
                    self._submit(heat, failures=0)
                if not self._flying:
                    return True
                try:
                    landed = self._landed.get(timeout=1)  # a cluster may have grown meanwhile
                except queue.Empty:
                    continue
                if landed and not self._stopped:
                    self._land(landed)
            return False
        finally:
            for future in self._flying:
                self._pool.abort(future)
            self._progress.clear()

    def _room(self) -> int:
        """One more than the pool plays at once, so that no worker waits while a heat is being stored."""
        capacity = self._pool.capacity()
        return self._most_at_once if self._most_at_once and self._most_at_once < capacity else capacity + 1

    def _submit(self, heat: Heat, failures: int) -> None:
        job = self._job_for(heat)
        future = self._pool.submit(job, partial(self._progress.__setitem__, heat[0].number))
        self._flying[future] = heat, job, failures
        future.add_done_callback(self._landed.put)

    def _land(self, future: Future[HeatResult]) -> None:
        heat, job, failures = self._flying.pop(future)
        self._progress.pop(heat[0].number, None)
        try:
            result = future.result()
        except ArenaFailure as failure:
            if failures == REPLAYS:
                raise type(failure)(
                    f"the heat that begins with match {heat[0].number} failed {failures + 1} times: {failure}"
                ) from failure
            self._submit(heat, failures + 1)
        else:
            self._store(heat, job, result)
