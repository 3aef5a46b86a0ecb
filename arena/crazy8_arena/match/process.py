"""One life of a bot's process: starting it, asking it things on the clock, and ending it.

Whenever it owes nothing it is among the `IdleBots`, and may be paused.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from crazy8_arena.bots.package import Package
from crazy8_arena.match.clock import Account, Clock, OutOfTime
from crazy8_arena.match.connection import Closed, Connection, Violation
from crazy8_arena.match.grpc.connection import GrpcConnection
from crazy8_arena.match.idle import IdleBots
from crazy8_arena.match.job import FaultKind
from crazy8_arena.match.lines.connection import LinesConnection
from crazy8_arena.match.starvation import StarvationMeter
from crazy8_arena.match.timing import Timing
from crazy8_arena.runners.base import Runner
from crazy8_arena.runners.log import Log
from crazy8_sdk.v1 import bot_pb2

T = TypeVar("T")

_REQUEST_BYTES = 1 << 20
_OUTPUT_SHOWN = 3000
_NEVER_LISTENED = 'it never listened for gRPC, and a bot that reads stdin needs protocol = "lines" in bot.toml'


class Broken(Exception):
    """The process is of no more use, through the bot's own fault. It has been stopped."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = detail


class BotProcess:
    def __init__(
        self, runner: Runner, package: Package, log: Log, setup: bot_pb2.Setup, timing: Timing, account: Account
    ) -> None:
        self._log, self._timing, self._account = log, timing, account
        self._log_start = log.mark()
        self._package, self._setup = package, setup
        self._bot = runner.start(package, log)
        self._idle = IdleBots.of_this_thread()
        self._connection: Connection | None = None
        self._clock = Clock(setup.start_ms / 1000, 0, StarvationMeter(None).starved)
        self._max_batch = 1
        self._unread_results = 0

    def greet(self) -> bot_pb2.Greeting:
        """Connect to the bot, and tell it the setup."""
        setup = self._setup
        starting = Clock(setup.start_ms / 1000, 0, StarvationMeter(self._bot.pid()).starved, account=self._account)
        with self._blaming(f"did not start within {setup.start_ms / 1000:g} s"):
            self._connection = self._connect(starting)
            self._connection.send_setup(setup)
            response = starting.wait(self._alone(self._connection.receive))
        if not response.HasField("greeting"):
            raise self._broken(FaultKind.ILLEGAL, "did not answer the setup with a greeting")
        self._max_batch = max(1, response.greeting.max_batch)
        meter = StarvationMeter(self._bot.pid())
        self._clock = Clock(setup.reserve_ms / 1000, setup.move_ms / 1000, meter.starved, account=self._account)
        self._idle.add(self._bot)
        return response.greeting

    def ask(self, results: Sequence[bytes], turns: Sequence[bytes]) -> Iterator[bot_pb2.Answers]:
        """Yields answers as they arrive, until every turn has one."""
        assert self._connection is not None
        setup = self._setup
        late = f"ran out of time (a reserve of {setup.reserve_ms} ms that regains {setup.move_ms} ms a move)"
        receive = self._wake()
        carried = self._send_results(results)
        with self._blaming(late):
            for batch in _batches(turns, self._max_batch):
                self._connection.send(carried, batch, self._clock.left)
                carried, owed = (), len(batch)
                while owed:
                    answers = self._receive(receive, owed)
                    owed -= len(answers.choices)
                    yield answers
        self._idle.add(self._bot)

    def memory(self) -> int | None:
        return self._bot.memory()

    def finish(self, results: Sequence[bytes]) -> None:
        """Let the bot hear the last results. The games are over, so nothing it does now is a fault."""
        assert self._connection is not None
        receive = self._wake()
        if carried := self._send_results(results):
            self._connection.send(carried, (), self._clock.left)
        self._connection.finish_sending()
        with contextlib.suppress(Broken):
            with contextlib.suppress(Closed, OutOfTime, Violation):
                while True:
                    self._receive(receive, 0)
            self._idle.add(self._bot)

    def stop(self) -> None:
        self._idle.forget(self._bot)
        self._abandon()
        self._bot.stop()
        if self._connection:
            self._connection.close()
            self._connection = None
        self._log.settle()

    def _alone(self, poll: Callable[[float], T | None]) -> Callable[[float], T | None]:
        return self._idle.pausing(poll, self._setup.move_ms / 1000)

    def _wake(self) -> Callable[[float], bot_pb2.PlayResponse | None]:
        """Returns how to wait for its answers."""
        assert self._connection is not None
        self._idle.wake(self._bot)
        return self._alone(self._connection.receive)

    def _abandon(self) -> None:
        if self._connection:
            self._connection.abandon()

    def _connect(self, starting: Clock) -> Connection:
        if self._package.speaks_lines:
            return LinesConnection(self._bot.streams(), self._log)
        return GrpcConnection(starting.wait(self._alone(self._listening)))

    def _listening(self, timeout: float) -> str | None:
        address = self._bot.address()
        if address is None and self._bot.exit(min(timeout, 0.002)):
            raise Closed
        return address

    def _send_results(self, results: Sequence[bytes]) -> Sequence[bytes]:
        """Sends all but the last requestful, which is returned to travel with the turns."""
        assert self._connection is not None
        self._unread_results += len(results)
        batches = list(_batches(results, len(results)))
        for batch in batches[:-1]:
            self._connection.send(batch, (), self._clock.left)
        return batches[-1] if batches else ()

    def _receive(self, receive: Callable[[float], bot_pb2.PlayResponse | None], owed: int) -> bot_pb2.Answers:
        try:
            answers = self._clock.wait(receive).answers
        except OutOfTime:
            if owed:  # the choice that never came may well be its longest
                self._timing.add(1, self._clock.lap())
                self._timing.lowest_reserve = 0
            raise
        if len(answers.choices) > owed:
            raise self._broken(FaultKind.ILLEGAL, f"sent {len(answers.choices)} answers to {owed} turns")
        read = min(answers.results_read, self._unread_results)
        self._unread_results -= read
        if owed:
            self._timing.lowest_reserve = min(self._timing.lowest_reserve, self._clock.left)
        if choices := len(answers.choices):
            self._timing.add(choices, self._clock.lap(), [micros / 1e6 for micros in answers.slow_micros[:choices]])
        elif read:
            self._clock.lap()  # that went on results, which have time of their own
        self._clock.answered(choices + read)
        return answers

    @contextlib.contextmanager
    def _blaming(self, late: str) -> Iterator[None]:
        try:
            yield
        except Violation as violation:
            raise self._broken(FaultKind.ILLEGAL, str(violation)) from None
        except (OutOfTime, Closed) as trouble:
            self._abandon()
            closed = isinstance(trouble, Closed)
            ended = self._bot.exit(wait=2 if closed else 0)
            if ended and ended.out_of_memory:
                raise self._broken(FaultKind.MEMORY, ended.description) from None
            kind = FaultKind.CRASH if ended or closed else FaultKind.TIMEOUT
            what = ended.description if ended else f"broke off the match ({trouble})" if closed else late
            mistake = self._likely_mistake(silent=kind is FaultKind.TIMEOUT)
            raise self._broken(kind, f"{what}; {mistake}" if mistake else what) from None

    def _likely_mistake(self, silent: bool) -> str | None:
        if self._connection:
            return self._connection.likely_mistake(silent)
        return None if self._package.entry else _NEVER_LISTENED

    def _broken(self, kind: FaultKind, what: str) -> Broken:
        self.stop()
        output = self._log.since(self._log_start, _OUTPUT_SHOWN)
        return Broken(kind, f"{output}\nthe bot {what}".lstrip())


def _batches(items: Sequence[bytes], most: int) -> Iterator[Sequence[bytes]]:
    start = 0
    while start < len(items):
        batch = items[start : start + most]
        while len(batch) > 1 and sum(map(len, batch)) > _REQUEST_BYTES:
            batch = batch[: len(batch) // 2]
        yield batch
        start += len(batch)
