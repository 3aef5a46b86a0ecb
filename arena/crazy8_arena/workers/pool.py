"""Where heats are played: the interface, and worker processes on this machine."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Pipe
from typing import Protocol

from crazy8_arena import system
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import HeatJob, HeatResult
from crazy8_arena.runners.process.scratch import remove_abandoned
from crazy8_arena.workers.memory import MemoryGate

Progress = Callable[[int], None]

REPLAYS = 2
"""How often a heat is submitted again after the arena's own failure."""


class Pool(Protocol):
    def capacity(self) -> int:
        """How many heats can be played at once just now."""

    def submit(self, job: HeatJob, progress: Progress) -> Future[HeatResult]:
        """Heats start in the order given. One that fails with `ArenaFailure` may be submitted again.

        `progress` may be told, from any thread, how many of the heat's games have ended.
        """

    def abort(self, heat: Future[HeatResult]) -> None:
        """Drop the heat, and end its bots if it has begun."""

    def close(self) -> None: ...


def usual_workers() -> int:
    """A worker asks one bot at a time and waits for it, so each keeps one core busy."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Worker:
    """A fresh interpreter, since forking a process that has gRPC calls open is unsafe."""

    def __init__(self, module: str = "crazy8_arena.workers.worker") -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self.process = system.start_worker([sys.executable, "-P", "-m", module], theirs)

    def play(self, job: HeatJob, progress: Progress) -> HeatResult:
        message = self.ask(job, progress)
        if not isinstance(message, HeatResult):
            raise ArenaFailure(message)
        return message

    def ask(self, request: object, progress: Progress = lambda games: None) -> object:
        try:
            self._connection.send(request)
            while isinstance(message := self._connection.recv(), int):
                progress(message)
        except (EOFError, OSError):
            raise ArenaFailure(f"a worker process died (status {self.process.wait()})") from None
        return message

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self._connection.close()


class _Ticket:
    """Ties a submitted heat to the worker that plays it."""

    worker: Worker | None = None
    aborted = False


class LocalPool:
    def __init__(self, size: int) -> None:
        self._size = size
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="heat")
        self._lock = threading.RLock()
        self._memory = MemoryGate()
        self._idle: list[Worker] = []
        self._tickets: dict[Future[HeatResult], _Ticket] = {}

    def warm(self, count: int) -> None:
        """Start workers now, so that they load while the arena does."""
        with self._lock:
            self._idle += [Worker() for _ in range(min(count, self._size) - len(self._idle))]

    def capacity(self) -> int:
        return self._size

    def submit(self, job: HeatJob, progress: Progress) -> Future[HeatResult]:
        ticket = _Ticket()
        with self._lock:
            try:
                heat = self._threads.submit(self._play, job, progress, ticket)
            except RuntimeError:
                raise ArenaFailure("the arena is stopping") from None
            self._tickets[heat] = ticket
        heat.add_done_callback(self._forget)
        return heat

    def abort(self, heat: Future[HeatResult]) -> None:
        with self._lock:
            if not heat.cancel() and (ticket := self._tickets.get(heat)):
                ticket.aborted = True
                if ticket.worker:
                    ticket.worker.process.kill()

    def close(self) -> None:
        with self._lock:
            self._threads.shutdown(wait=False)
            for heat in list(self._tickets):
                self.abort(heat)
        self._threads.shutdown()
        while self._idle:
            self._idle.pop().end()
        remove_abandoned()

    def _forget(self, heat: Future[HeatResult]) -> None:
        with self._lock:
            del self._tickets[heat]

    def _play(self, job: HeatJob, progress: Progress, ticket: _Ticket) -> HeatResult:
        with self._memory.holding(job.memory, lambda: ticket.aborted):
            return self._play_now(job, progress, ticket)

    def _play_now(self, job: HeatJob, progress: Progress, ticket: _Ticket) -> HeatResult:
        with self._lock:
            if ticket.aborted:
                raise ArenaFailure("the heat was stopped")
            worker = ticket.worker = self._take_worker()
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(worker.end)
            result = worker.play(job, progress)
            with self._lock:
                ticket.worker = None
                if not ticket.aborted:
                    on_failure.pop_all()
                    self._idle.append(worker)
        return result

    def _take_worker(self) -> Worker:
        while self._idle:
            if (worker := self._idle.pop()).process.poll() is None:
                return worker
            worker.end()
        try:
            return Worker()
        except OSError as error:
            raise ArenaFailure(f"cannot start a worker: {error}") from error
