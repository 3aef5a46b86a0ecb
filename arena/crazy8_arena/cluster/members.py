"""A cluster's workers: which are fit for which runner, and which heat plays where.

The arena chooses the worker, not Dask, so that no heat ever reaches one that has not been vetted for its runner.
Everything here runs in one event loop.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Mapping
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, NamedTuple

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners.base import RunnerSpec

_ANY_RUNNER = RunnerSpec()
_VET_AGAIN_AFTER = 15.0
_REST_AFTER_FAILURE = 30.0
_REASONS_SHOWN = 3
_log = logging.getLogger(__name__)


class _Verdict(NamedTuple):
    refusal: str | None
    given: float


@dataclass(eq=False)
class Member:
    address: str
    slots: int
    busy: int = 0
    rests_until: float = 0.0
    verdicts: dict[RunnerSpec, _Verdict] = field(default_factory=dict)
    vetting: dict[RunnerSpec, asyncio.Task[None]] = field(default_factory=dict)
    gone: asyncio.Event = field(default_factory=asyncio.Event)
    receiving: asyncio.Lock = field(default_factory=asyncio.Lock)

    def refusal(self, runner: RunnerSpec) -> str | None:
        return self.verdicts[runner].refusal if runner in self.verdicts else None

    def is_fit(self, runner: RunnerSpec) -> bool:
        return runner in self.verdicts and not self.refusal(runner)


@dataclass(eq=False)
class _Request:
    runner: RunnerSpec
    heat: Hashable
    seat: asyncio.Future[Member]
    hopeless_since: float | None = None


class NoWorker(ArenaFailure):
    def __init__(self, message: str, empty: bool) -> None:
        super().__init__(message)
        self.empty = empty
        """Whether there are no workers at all, rather than only unfit ones."""


class Members:
    def __init__(
        self, vet: Callable[[Member, RunnerSpec], Coroutine[Any, Any, None]], patience: float, most: int | None
    ) -> None:
        """`vet` raises `ArenaFailure` for an unfit worker. A heat waits `patience` seconds for a fit one."""
        self._vet = vet
        self._patience = patience
        self._most = most
        self._members: dict[str, Member] = {}
        self._requests: list[_Request] = []
        self._failed_on: dict[Hashable, set[str]] = {}
        self.capacity = 0
        """Kept up to date, so that other threads can read it."""

    def update(self, threads: Mapping[str, int]) -> None:
        """Given each worker's address and number of threads. Call it often: it also ends waits that are too long."""
        for address in self._members.keys() - threads.keys():
            member = self._members.pop(address)
            member.gone.set()
            for task in member.vetting.values():
                task.cancel()
        for address, count in threads.items():
            member = self._members.setdefault(address, Member(address, count))
            member.slots = count
            self._have_vetted(member, _ANY_RUNNER)
        self._dispatch()

    def close(self, failure: ArenaFailure) -> None:
        while self._requests:
            if not (seat := self._requests.pop().seat).done():
                seat.set_exception(failure)
        self.update({})

    @contextlib.asynccontextmanager
    async def seat(self, runner: RunnerSpec, heat: Hashable) -> AsyncIterator[Member]:
        """A free thread of a fit worker, in the order of asking. An error within counts against that worker."""
        request = _Request(runner, heat, asyncio.get_running_loop().create_future())
        self._requests.append(request)
        self._serve(request)
        try:
            member = await request.seat
            try:
                yield member
            except Exception:
                self._distrust(member, request)
                raise
            self._failed_on.pop(heat, None)
        finally:
            if request.seat.done() and not request.seat.cancelled() and not request.seat.exception():
                request.seat.result().busy -= 1
            self._dispatch()

    def _distrust(self, member: Member, request: _Request) -> None:
        """A broken worker is always free, and would otherwise use up every heat's replays."""
        self._failed_on.setdefault(request.heat, set()).add(member.address)
        member.rests_until = monotonic() + _REST_AFTER_FAILURE
        if member.is_fit(request.runner):
            del member.verdicts[request.runner]

    def _dispatch(self) -> None:
        members = self._members.values()
        slots = sum(member.slots for member in members if not member.refusal(_ANY_RUNNER))
        self.capacity = min(slots, self._most or slots)
        for request in self._requests:
            if not request.seat.done():
                self._serve(request)
        self._requests = [request for request in self._requests if not request.seat.done()]

    def _serve(self, request: _Request) -> None:
        members, runner, now = self._members.values(), request.runner, monotonic()
        for member in members:
            self._have_vetted(member, runner)
        hopeful = [member for member in members if not member.refusal(runner)]
        if not hopeful:
            self._lose_patience(request)
            return
        request.hopeless_since = None
        failed_on = self._failed_on.get(request.heat, ())
        untried = [member for member in hopeful if member.address not in failed_on] or hopeful
        rested = [member for member in untried if member.rests_until <= now] or untried
        free = [member for member in rested if member.busy < member.slots and member.is_fit(runner)]
        if free and sum(member.busy for member in members) < self.capacity:
            chosen = min(free, key=lambda member: member.busy / member.slots)
            chosen.busy += 1
            request.seat.set_result(chosen)

    def _lose_patience(self, request: _Request) -> None:
        if request.hopeless_since is None:
            if not any(other.hopeless_since for other in self._requests):
                _log.warning("The cluster has no worker that can play. Waiting up to %g s for one.", self._patience)
            request.hopeless_since = monotonic()
        if monotonic() - request.hopeless_since < self._patience:
            return
        reasons = [f"{member.address}: {member.refusal(request.runner)}" for member in self._members.values()]
        if reasons:
            message = "\n".join([f"none of its workers can play ({len(reasons)} refused):", *reasons[:_REASONS_SHOWN]])
        else:
            message = f"it had no workers for {self._patience:g} s; start one with `arena cluster worker`"
        request.seat.set_exception(NoWorker(message, empty=not reasons))

    def _have_vetted(self, member: Member, runner: RunnerSpec) -> None:
        """A refusal is reconsidered now and then, since its cause may have been mended."""
        verdict = member.verdicts.get(runner)
        due = verdict is None or (verdict.refusal and monotonic() - verdict.given > _VET_AGAIN_AFTER)
        if due and runner not in member.vetting:
            member.vetting[runner] = asyncio.create_task(self._judge(member, runner))

    async def _judge(self, member: Member, runner: RunnerSpec) -> None:
        refusal = None
        try:
            await self._vet(member, runner)
        except ArenaFailure as failure:
            refusal = str(failure)
            if not any(verdict.refusal == refusal for verdict in member.verdicts.values()):
                _log.warning("Worker %s is refused: %s", member.address, refusal)
        member.verdicts[runner] = _Verdict(refusal, monotonic())
        del member.vetting[runner]
        self._dispatch()
