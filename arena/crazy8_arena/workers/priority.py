"""A share of a pool whose heats use every worker that is free, but give way to more important work."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from crazy8_arena.match.job import HeatJob, HeatResult
from crazy8_arena.workers.pool import Pool, Progress


@dataclass(eq=False)
class _Ticket:
    job: HeatJob
    progress: Progress
    outcome: Future[HeatResult] = field(default_factory=Future)
    attempt: Future[HeatResult] | None = None
    dropped: bool = False


class LowPriorityPool:
    """It keeps at most `room(workers)` heats in the pool. Of those that wait, the lowest `rank` goes next.

    When the room shrinks, the newest are stopped and later played from their start, so no result depends on when.
    """

    def __init__(self, pool: Pool, room: Callable[[int], int], rank: Callable[[HeatJob], int] = lambda job: 0) -> None:
        self._pool = pool
        self._room = room
        self._rank = rank
        self._lock = threading.Lock()
        self._tickets: dict[Future[HeatResult], _Ticket] = {}
        self._changed = threading.Event()

    def capacity(self) -> int:
        return self._pool.capacity()

    def submit(self, job: HeatJob, progress: Progress) -> Future[HeatResult]:
        ticket = _Ticket(job, progress)
        with self._lock:
            if not self._tickets:
                threading.Thread(target=self._direct, daemon=True).start()
            self._tickets[ticket.outcome] = ticket
        self.reconsider()
        return ticket.outcome

    def abort(self, heat: Future[HeatResult]) -> None:
        if ticket := self._tickets.get(heat):
            ticket.dropped = True
            self.reconsider()

    def close(self) -> None:
        """The pool is not ours to close."""
        for heat in self._tickets.copy():
            self.abort(heat)

    def reconsider(self) -> None:
        """Call this when the room may have changed."""
        self._changed.set()

    def _direct(self) -> None:
        """One thread does all talking to the pool, whose callbacks may hold its locks. It ends with the last heat."""
        while True:
            self._changed.wait(timeout=1)  # a cluster may have grown meanwhile
            self._changed.clear()
            with self._lock:
                self._tickets = {heat: ticket for heat, ticket in self._tickets.items() if not self._settle(ticket)}
                if not (tickets := list(self._tickets.values())):
                    return
            tickets.sort(key=lambda ticket: (ticket.attempt is None, self._rank(ticket.job)))
            room = self._room(self._pool.capacity())
            for ticket in reversed(tickets[room:]):
                self._hold_back(ticket)
            for ticket in tickets[:room]:
                if ticket.attempt is None:
                    self._attempt(ticket)

    def _settle(self, ticket: _Ticket) -> bool:
        """Pass the heat's outcome on, if it has one."""
        if ticket.dropped or (ticket.attempt and ticket.attempt.cancelled()):
            self._hold_back(ticket)
            ticket.outcome.cancel()
        elif ticket.attempt and ticket.attempt.done():
            if error := ticket.attempt.exception():
                ticket.outcome.set_exception(error)
            else:
                ticket.outcome.set_result(ticket.attempt.result())
        return ticket.outcome.done()

    def _hold_back(self, ticket: _Ticket) -> None:
        if ticket.attempt and not ticket.attempt.done():
            self._pool.abort(ticket.attempt)
            ticket.attempt = None

    def _attempt(self, ticket: _Ticket) -> None:
        try:
            ticket.attempt = self._pool.submit(ticket.job, ticket.progress)
        except Exception as error:  # for whoever awaits the heat: this thread must go on
            ticket.attempt = Future()
            ticket.attempt.set_exception(error)
        ticket.attempt.add_done_callback(lambda _: self.reconsider())
