"""Playing a schedule on a pool: a few matches in flight, each stored as it ends, and replayed if the arena fails."""

from __future__ import annotations

import queue
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import MatchJob, MatchResult
from crazy8_arena.tournament.schedule import Match
from crazy8_arena.workers.pool import REPLAYS, Pool


class Execution:
    def __init__(
        self,
        pool: Pool,
        job_for: Callable[[Match], MatchJob],
        store: Callable[[Match, MatchResult], None],
        most_at_once: int | None = None,
    ) -> None:
        self._pool = pool
        self._job_for = job_for
        self._store = store
        self._most_at_once = most_at_once
        self._flying: dict[Future[MatchResult], tuple[Match, int]] = {}
        self._landed: queue.SimpleQueue[Future[MatchResult] | None] = queue.SimpleQueue()
        self._progress: dict[int, int] = {}
        self._stopped = False
        self.games_begun = self.matches_begun = 0

    @property
    def games_in_flight(self) -> int:
        """Games that have ended in matches not yet stored."""
        return sum(self._progress.copy().values())

    def stop(self) -> None:
        """From any thread. Unfinished matches are dropped."""
        self._stopped = True
        self._landed.put(None)

    def play(self, matches: Iterable[Match | None]) -> bool:
        """Whether all were played. At a `None` it awaits a result. Raises `ArenaFailure` if one fails too often."""
        waiting = iter(matches)
        try:
            while not self._stopped:
                while len(self._flying) < self._room() and (match := next(waiting, None)):
                    self.games_begun += len(match.deals)
                    self.matches_begun += 1
                    self._submit(match, failures=0)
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
        """One more than the pool plays at once, so that no worker waits while a match is being stored."""
        capacity = self._pool.capacity()
        return self._most_at_once if self._most_at_once and self._most_at_once < capacity else capacity + 1

    def _submit(self, match: Match, failures: int) -> None:
        future = self._pool.submit(self._job_for(match), partial(self._progress.__setitem__, match.number))
        self._flying[future] = match, failures
        future.add_done_callback(self._landed.put)

    def _land(self, future: Future[MatchResult]) -> None:
        match, failures = self._flying.pop(future)
        self._progress.pop(match.number, None)
        try:
            result = future.result()
        except ArenaFailure as failure:
            if failures == REPLAYS:
                raise type(failure)(f"match {match.number} failed {failures + 1} times: {failure}") from failure
            self._submit(match, failures + 1)
        else:
            self._store(match, result)
