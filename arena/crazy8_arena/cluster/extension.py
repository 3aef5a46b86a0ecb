"""The arena's side of a Dask worker. The functions at the bottom are what the arena calls there.

Heats run in the subprocesses of a `LocalPool`, so each of the worker's threads gets a core of its own, a heat
can be ended at any moment, and bots end with the worker however it dies.
"""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import fcntl
import hashlib
import itertools
import pickle
import socket
import threading
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import IO

from distributed import Worker, get_worker
from distributed.core import Status

from crazy8_arena.cluster.cache import BotCache, Parcel
from crazy8_arena.cluster.release import release
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import HeatJob, HeatResult, SeatReport
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.runners.registry import new_runner
from crazy8_arena.workers.pool import LocalPool

PROGRESS_TOPIC = "crazy8-progress"
Outcome = HeatResult | str | None
"""The result; why there is none; or `None` if the worker lacks one of the bots."""

_EXTENSION = "crazy8"
_LOOK_EVERY = 0.25
_BUILD_AGAIN_AFTER = 600.0
_making = threading.Lock()


class Extension:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        # Dask removes this folder when the worker stops, or after a crash when the next one starts.
        home = Path(worker.local_directory)
        self.bots = BotCache(home / "crazy8-bots")
        self._claim, self._name = _claim_name(home.parent)
        self._pool = LocalPool(worker.state.nthreads)
        self._lock = threading.Lock()
        self._reaped: set[str] = set()
        self._unbuilt: dict[tuple[str, RunnerSpec], tuple[float, SeatReport]] = {}

    def libraries(self, spec: RunnerSpec) -> dict[str, str]:
        """Raises `ArenaFailure` unless that very runner works here just now."""
        runner = new_runner(self._own(spec))
        with self._lock:
            runner.check()
            if spec.name not in self._reaped:
                runner.reap()
                self._reaped.add(spec.name)
        return runner.libraries()

    def play(self, key: str, job: HeatJob) -> HeatResult | None:
        with self.bots.holding({bot.hash for bot in job.bots.values()}) as complete:
            if not complete:
                return None
            bots = {at: replace(bot, folder=self.bots.folder_of(bot.hash)) for at, bot in job.bots.items()}
            return self._play_if_built(key, replace(job, bots=bots, runner=self._own(job.runner)))

    def close(self) -> None:
        """Dask calls this as the worker stops."""
        self._pool.close()
        self._claim.close()

    def _own(self, spec: RunnerSpec) -> RunnerSpec:
        """Arenas and workers may share a Docker engine, and each must clear up only after itself."""
        return replace(spec, arena_id=self._name, builds=str(self.bots.builds.folder))

    def _play_if_built(self, key: str, job: HeatJob) -> HeatResult:
        """A build that fails here is reported like a bot that cannot start here, which costs the bot nothing."""
        for at, bot in job.bots.items():
            until, report = self._unbuilt.get((bot.hash, job.runner), (0.0, None))
            if report and monotonic() < until:
                return HeatResult([], [replace(report, bot=at)])
        result = self._see_through(key, replace(job, proven=False))
        for seat in result.seats:
            if seat.unbuilt:
                self._unbuilt[job.bots[seat.bot].hash, job.runner] = monotonic() + _BUILD_AGAIN_AFTER, seat
        return result

    def _see_through(self, key: str, job: HeatJob) -> HeatResult:
        ended = {key: 0}
        heat = self._pool.submit(job, lambda games: ended.update({key: games}))
        reported = 0
        while self._is_wanted(key):
            with contextlib.suppress(TimeoutError, concurrent.futures.CancelledError):
                return heat.result(_LOOK_EVERY)
            if reported != ended[key]:
                reported = ended[key]
                self._worker.log_event(PROGRESS_TOPIC, [key, reported])
        self._pool.abort(heat)
        raise ArenaFailure("the heat was stopped")

    def _is_wanted(self, key: str) -> bool:
        """Dask never stops a running task. It only marks it, when the arena lets go of it or disconnects."""
        task = self._worker.state.tasks.get(key)
        stopping = self._worker.status in (Status.closing, Status.closed, Status.failed)
        return task is not None and task.state != "cancelled" and not stopping


def _claim_name(folder: Path) -> tuple[IO[str], str]:
    """A name that no running worker has, and that a dead one's successor gets, with whatever that left behind."""
    for number in itertools.count():
        claim = (folder / f"crazy8-worker-{number}.claim").open("w")
        try:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            claim.close()
    return claim, "worker-" + hashlib.sha256(f"{socket.gethostname()}:{claim.name}".encode()).hexdigest()[:16]


def _extension(worker: Worker) -> Extension:
    with _making:
        if _EXTENSION not in worker.extensions:
            # A new dictionary, because the worker's own thread may be going through the old one.
            worker.extensions = {**worker.extensions, _EXTENSION: Extension(worker)}
        extension: Extension = worker.extensions[_EXTENSION]
        return extension


async def libraries(spec: RunnerSpec, dask_worker: Worker) -> dict[str, str]:
    return await asyncio.to_thread(_extension(dask_worker).libraries, spec)


async def lacks(bots: list[str], dask_worker: Worker) -> list[str]:
    return await asyncio.to_thread(_extension(dask_worker).bots.lacks, bots)


async def receive(delivery: str, parcel: Parcel, dask_worker: Worker) -> None:
    await asyncio.to_thread(_extension(dask_worker).bots.receive, delivery, parcel)


async def keep(delivery: str, bot: str, dask_worker: Worker) -> None:
    await asyncio.to_thread(_extension(dask_worker).bots.keep, delivery, bot)


def play(key: str, arena_release: str, pickled_job: bytes) -> Outcome:
    """The task. It never raises, since Dask would then log its arguments, and they hold the seed."""
    try:
        if arena_release != release():  # another worker has taken the address of the one that was vetted
            return f"it has crazy8-arena {release()}, but the arena has {arena_release}"
        return _extension(get_worker()).play(key, pickle.loads(pickled_job))
    except ArenaFailure as failure:
        return str(failure)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
