"""The `Pool` that plays on a cluster. It has a thread of its own, in which it stays connected to the scheduler."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import math
import os
import threading
from concurrent.futures import Future
from time import monotonic

from crazy8_arena.cluster.endpoint import endpoint
from crazy8_arena.cluster.link import Link, NotStarted, end
from crazy8_arena.cluster.members import NoWorker
from crazy8_arena.cluster.release import release
from crazy8_arena.errors import ArenaFailure, BadInput, Outage
from crazy8_arena.match.job import HeatJob, HeatResult
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.workers.pool import LocalPool, Progress, usual_workers

_WAIT_VARIABLE, _USUAL_WAIT = "ARENA_CLUSTER_WAIT", 60.0
_RECONNECT_EVERY = 1.0
_REFUSAL_STANDS = 5.0
_log = logging.getLogger(__name__)


class ClusterPool:
    def __init__(self, address: str, most: int | None = None, *, must_connect: bool = True) -> None:
        """Plays at `most` that many heats at once. Unless it `must_connect` now, it keeps trying."""
        self._endpoint = endpoint(address, "client")
        self._patience = _patience()
        self._most = most
        release()  # while the files on disk are still those that were loaded
        # Dask reports with tracebacks what is reported here in a line.
        for name in ("distributed", "distributed.client", "distributed.gc"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._link: Link | None = None
        self._outage = "not yet connected"
        self._refused: dict[RunnerSpec, tuple[str, float, int]] = {}
        self._local = LocalPool(min(most or usual_workers(), usual_workers()))  # it starts no worker until it is used
        self._warned = ""
        self._lock = threading.Lock()
        self._closed = False
        self._tried = threading.Event()
        self._stopping = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="cluster", daemon=True)
        self._thread.start()
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._tried.wait()
            if self._link is None:
                if must_connect:
                    raise Outage(self._outage)
                _log.warning("%s. Trying again until it is back.", self._outage)
            on_failure.pop_all()

    def capacity(self) -> int:
        link = self._link
        return link.members.capacity if link else 0

    def submit(self, job: HeatJob, progress: Progress) -> Future[HeatResult]:
        """Raises `ArenaFailure` itself when a replay would be pointless, so that the tournament pauses at once."""
        with self._lock:
            if self._closed:
                raise ArenaFailure("the arena is stopping")
            if self._link is None:
                raise Outage(self._outage)
            reason, until, capacity = self._refused.get(job.runner, ("", 0.0, 0))
            if monotonic() < until and capacity == self.capacity():
                raise Outage(reason)
            return asyncio.run_coroutine_threadsafe(self._play(job, progress), self._loop)

    def abort(self, heat: Future[HeatResult]) -> None:
        heat.cancel()

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                self._closed = True
                self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()
        self._local.close()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._run_until_stopped())

    async def _run_until_stopped(self) -> None:
        # Dask leaves tasks and errors behind when a connection breaks, and asyncio would print them.
        self._loop.set_exception_handler(lambda _, context: _log.debug("%s", context))
        connected = asyncio.create_task(self._stay_connected())
        await self._stopping.wait()
        await end(connected)

    async def _stay_connected(self) -> None:
        while not self._stopping.is_set():
            link = Link(self._patience, self._most)
            try:
                await link.open(self._endpoint)
                if self._tried.is_set():
                    _log.warning("The cluster at %s is back.", self._endpoint)
                self._link = link
                self._tried.set()
                await link.watch()
                self._outage = self._down("its scheduler was lost")
                _log.warning("Lost the scheduler at %s.", self._endpoint)
            except ArenaFailure as failure:
                self._outage = self._down(failure)
            finally:
                self._link = None
                self._tried.set()
                await link.close(Outage(self._outage))
            if not self._stopping.is_set():
                await asyncio.sleep(_RECONNECT_EVERY)

    async def _play(self, job: HeatJob, progress: Progress) -> HeatResult:
        link = self._link
        if link is None:
            raise Outage(self._outage)
        try:
            return await link.play(job, progress)
        except NoWorker as failure:
            reason = self._down(failure) if failure.empty else f"the cluster at {self._endpoint} is unfit: {failure}"
            self._refused[job.runner] = reason, monotonic() + _REFUSAL_STANDS, self.capacity()
            raise Outage(reason) from None
        except NotStarted as failure:
            result = await self._play_here(job, progress)
            if not any(seat.start_error for seat in result.seats):
                self._warn(f"A heat was played here, since one of its bots cannot start on {failure}")
            return result
        except ArenaFailure as failure:
            if link.is_broken():
                raise Outage(self._down("its scheduler was lost")) from None
            self._warn(f"A heat failed on {str(failure).splitlines()[0].rstrip(':')}")
            raise

    async def _play_here(self, job: HeatJob, progress: Progress) -> HeatResult:
        """The bot passed its check here, so this result stands. Counting a failure would let it pause tournaments."""
        heat = self._local.submit(job, progress)
        try:
            return await asyncio.wrap_future(heat)
        finally:
            self._local.abort(heat)

    def _warn(self, warning: str) -> None:
        """A worker's heats tend to fail together."""
        if warning != self._warned:
            _log.warning("%s", warning)
        self._warned = warning

    def _down(self, cause: object) -> str:
        return f"the cluster is down ({self._endpoint}): {cause}"


def _patience() -> float:
    text = os.environ.get(_WAIT_VARIABLE, "").strip()
    try:
        seconds = float(text or _USUAL_WAIT)
    except ValueError:
        seconds = math.nan
    if not seconds >= 0:
        raise BadInput(f"{_WAIT_VARIABLE} must be a number of seconds, not {text!r}")
    return seconds
