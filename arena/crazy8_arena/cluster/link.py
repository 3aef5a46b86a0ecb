"""One connection to a scheduler, and all that the arena asks of workers through it."""

from __future__ import annotations

import asyncio
import contextlib
import pickle
import uuid
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, TypeVar

from distributed import Client

from crazy8_arena.bots.package import Package
from crazy8_arena.cluster import extension
from crazy8_arena.cluster.cache import parcels
from crazy8_arena.cluster.endpoint import Endpoint, why_unreachable
from crazy8_arena.cluster.libraries import check_alike
from crazy8_arena.cluster.members import Member, Members
from crazy8_arena.cluster.release import release
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import HeatJob, HeatResult
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.runners.registry import runner_for
from crazy8_arena.workers.pool import Progress

T = TypeVar("T")

_CONNECT_TIMEOUT = 10.0
_GREETING_TIMEOUT = 30.0
_SILENCE_TIMEOUT = 60.0
_CLOSE_TIMEOUT = 2.0
_POLL_EVERY = 0.5


class NotStarted(ArenaFailure):
    """An isolated bot never started. The fault may be its own, or the worker may lack a program that it needs."""


class Link:
    def __init__(self, patience: float, most: int | None) -> None:
        self.members = Members(self._vet, patience, most)
        self._progress: dict[str, Progress] = {}
        self._stream: Any = None
        self._client: Any = None
        self._closed = False

    async def open(self, endpoint: Endpoint) -> None:
        try:
            self._client = Client(
                str(endpoint),
                security=endpoint.security,
                timeout=_CONNECT_TIMEOUT,
                asynchronous=True,
                set_as_default=False,
                direct_to_workers=False,  # so the arena needs no route to them
                name="crazy8-arena",
            )
            async with asyncio.timeout(_GREETING_TIMEOUT):
                await self._client
                self._stream = self._client.scheduler_comm
                self._client.subscribe_topic(extension.PROGRESS_TOPIC, self._hear_progress)
                self.members.update(await self._client.nthreads())
        except Exception as error:
            raise ArenaFailure(f"cannot reach its scheduler: {why_unreachable(error)}") from error

    async def watch(self) -> None:
        """Follow workers' coming and going. Returns when the scheduler is lost."""

        async def poll() -> None:
            while True:
                self.members.update(await asyncio.wait_for(self._client.nthreads(), _SILENCE_TIMEOUT))
                await asyncio.sleep(_POLL_EVERY)

        polling = asyncio.create_task(poll())
        try:
            while not polling.done() and not self.is_broken():
                await asyncio.wait([polling], timeout=_POLL_EVERY / 5)
        finally:
            await end(polling)

    def is_broken(self) -> bool:
        """For good. Dask would reconnect by itself, but without the tasks that were running."""
        return self._closed or bool(self._stream.comm.closed())

    async def close(self, failure: ArenaFailure) -> None:
        self._closed = True
        self.members.close(failure)
        if self._client is not None:
            with contextlib.suppress(Exception):
                await asyncio.wait_for(self._client.close(), _CLOSE_TIMEOUT)
        if self._stream is not None:  # a scheduler that wakes up must find that we have left
            self._stream.abort()

    async def play(self, job: HeatJob, progress: Progress) -> HeatResult:
        heat = job.seed, job.variant, job.sittings
        async with self.members.seat(job.runner, heat) as member:
            result = await self._play_unless_gone(member, job, progress)
            if not (error := _start_error(result)):
                return result
            # Your own bot did start on your machine. But a worker need not have its compiler.
            if job.runner.name == "process" and not result.seats[0].unbuilt:
                raise ArenaFailure(f"worker {member.address}: a bot cannot start there:\n{error}")
        raise NotStarted(f"worker {member.address}: {error[-300:]!r}")

    async def _play_unless_gone(self, member: Member, job: HeatJob, progress: Progress) -> HeatResult:
        playing = asyncio.create_task(self._play_on(member, job, progress))
        leaving = asyncio.create_task(member.gone.wait())
        try:
            await asyncio.wait([playing, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not playing.done() or playing.cancelled():
                raise ArenaFailure("it left the cluster in the middle of a heat")
            return playing.result()
        except Exception as error:
            raise ArenaFailure(f"worker {member.address}: {_describe(error)}") from error
        finally:
            await end(playing, leaving)

    async def _play_on(self, member: Member, job: HeatJob, progress: Progress) -> HeatResult:
        for _ in range(3):  # a full cache may drop one bot to make room for the next
            outcome = await self._run_task(member, job, progress)
            if isinstance(outcome, str):
                raise ArenaFailure(outcome)
            if outcome is not None:
                return outcome
            await self._send_bots(member, job.bots.values())
        raise ArenaFailure("it does not keep the bots that it is sent")

    async def _run_task(self, member: Member, job: HeatJob, progress: Progress) -> extension.Outcome:
        key = f"heat-{uuid.uuid4().hex}"
        task = self._client.submit(extension.play, key, release(), pickle.dumps(job), key=key, workers=[member.address])
        self._progress[key] = progress
        try:
            outcome: extension.Outcome = await task
            return outcome
        finally:
            del self._progress[key]
            task.release()  # frees the result on the cluster, or stops the heat if it still runs

    async def _send_bots(self, member: Member, bots: Iterable[Package]) -> None:
        folders = {bot.hash: bot.folder for bot in bots}
        # Heats that begin together take turns, and the later ones find nothing left to send.
        async with member.receiving:
            for bot in await self._call(member, extension.lacks, list(folders)):
                delivery, unsent = uuid.uuid4().hex, parcels(folders[bot])
                while parcel := await asyncio.to_thread(next, unsent, None):
                    await self._call(member, extension.receive, delivery, parcel)
                await self._call(member, extension.keep, delivery, bot)

    async def _vet(self, member: Member, spec: RunnerSpec) -> None:
        try:
            theirs = (await self._client.run(release, workers=[member.address]))[member.address]
        except Exception as error:
            await _unless_gone(error)
            lacking = isinstance(error, ImportError | AttributeError)
            cause = f"it lacks crazy8-arena {release()}" if lacking else "the scheduler cannot call it"
            raise ArenaFailure(f"{cause} ({_describe(error)})") from error
        if theirs != release():
            raise ArenaFailure(f"it has crazy8-arena {theirs}, but the arena has {release()}; install the same on both")
        if spec.name == "process":
            return
        try:
            found = await self._call(member, extension.libraries, spec)
            promised = await asyncio.to_thread(runner_for(spec).libraries)
        except Exception as error:
            await _unless_gone(error)
            raise ArenaFailure(f"it cannot use the {spec.name} runner: {_describe(error)}") from error
        check_alike(spec.name, promised, found)

    async def _call(self, member: Member, function: Callable[..., Coroutine[Any, Any, T]], *arguments: object) -> T:
        answers: dict[str, T] = await self._client.run(function, *arguments, workers=[member.address])
        return answers[member.address]

    def _hear_progress(self, event: tuple[float, tuple[str, int]]) -> None:
        key, games = event[1]
        if progress := self._progress.get(key):
            progress(games)


async def _unless_gone(error: Exception) -> None:
    """Leaves `Members` time to cancel the vetting, so that a worker or scheduler that stopped is not called unfit."""
    if isinstance(error, OSError):
        await asyncio.sleep(2 * _POLL_EVERY)


def _start_error(result: HeatResult) -> str | None:
    """A bot that answered, and only failed to restart, had all that it needs."""
    return next((seat.start_error for seat in result.seats if seat.start_error and not seat.seconds), None)


def _describe(error: BaseException) -> str:
    return str(error) if isinstance(error, ArenaFailure) else f"{type(error).__name__}: {error}"


async def end(*tasks: asyncio.Task[Any]) -> None:
    """Cancels until they have ended: Dask, and `wait_for` in Python 3.11, can swallow a cancellation."""
    while running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=_CLOSE_TIMEOUT + 1)
