"""What every runner offers."""

from __future__ import annotations

import re
import signal
from dataclasses import dataclass, field
from typing import Protocol

from crazy8_arena.bots.package import Package
from crazy8_arena.runners.inside.reports import DEFIED, OUT_OF_MEMORY
from crazy8_arena.runners.log import Log
from crazy8_arena.runners.streams import Streams
from crazy8_sdk.wire import ADDRESS_VARIABLE

RUNNERS = ("process", "sandbox", "docker")

# Every bot gets these, so that games repeat, output arrives before a crash, and one bot uses one core.
BOT_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "GRPC_VERBOSITY": "NONE",
}

# What a bot finds in a sandbox or container.
BOT_FOLDER, SCRATCH, SOCKET_NAME = "/bot", "/tmp", "bot.sock"
OPEN_FILES = 256
ISOLATED_ENVIRONMENT = BOT_ENVIRONMENT | {
    ADDRESS_VARIABLE: f"unix:{SCRATCH}/{SOCKET_NAME}",
    "HOME": SCRATCH,
    "TMPDIR": SCRATCH,
    "USER": "bot",
    "LANG": "C.UTF-8",
}

_WINDOWS_ERRORS = 0xC0000000

# The last words of Python, Rust, C++, Java, Node and Go when an allocation is refused.
_ALLOCATION_FAILED = ("MemoryError", "memory allocation of", "bad_alloc", "out of memory")
# Java and Node follow theirs with a stack.
_FRAME = re.compile(r"\s+at |\s*\d+: 0x|-+ Native stack trace")
LAST_WORDS = 6000
"""How many bytes of a bot's output may say why it ended."""


@dataclass(frozen=True)
class Limits:
    """For one bot in one seat of a heat. The `process` runner enforces none of them."""

    memory_mb: int = 512
    processes: int = 64
    """Threads count too."""
    cpus: float = 1.0
    scratch_mb: int = 64


@dataclass(frozen=True)
class RunnerSpec:
    """Enough for a worker, here or on another machine, to make the runner."""

    name: str = "process"
    limits: Limits = field(default_factory=Limits)
    image: str = "crazy8-bot"
    """For `docker`: the image that Python and command bots run in."""
    python: str | None = None
    """For `sandbox`: the interpreter whose libraries bots may import; by default the arena's own."""
    arena_id: str = ""
    """Marks what this arena started, so that it clears up after itself and nobody else."""
    builds: str | None = None
    """The folder that keeps the results of builds. Without one they last as long as the process."""


@dataclass(frozen=True)
class Exit:
    description: str
    """Completes "the bot ...", as in "exited with status 3"."""
    out_of_memory: bool = False

    @staticmethod
    def from_status(status: int) -> Exit:
        """`status` as `subprocess` gives it: negative for a signal."""
        if status >= _WINDOWS_ERRORS:
            return Exit(f"crashed with the Windows status 0x{status:X}")
        if status >= 0:
            return Exit(f"exited with status {status}")
        return Exit(f"was killed by signal {-status} ({signal.strsignal(-status)})")

    @staticmethod
    def over_memory(limit_mb: int) -> Exit:
        return Exit(f"ran out of memory (the limit is {limit_mb} MB)", out_of_memory=True)

    @staticmethod
    def from_report(report: bytes, last_output: str, limit_mb: int) -> Exit:
        """`report` is from the first process of a sandbox or container."""
        if report == OUT_OF_MEMORY:
            return Exit.over_memory(limit_mb)
        if report == DEFIED:
            return Exit("kept running while it was paused between its turns")
        return Exit.from_status(int(report)).or_memory(last_output, limit_mb)

    def or_memory(self, last_output: str, limit_mb: int) -> Exit:
        """A bot that is refused memory ends itself, and only its output says why."""
        last_lines = "\n".join([line for line in last_output.splitlines() if line and not _FRAME.match(line)][-2:])
        return Exit.over_memory(limit_mb) if any(words in last_lines for words in _ALLOCATION_FAILED) else self


class RunningBot(Protocol):
    def address(self) -> str | None:
        """The gRPC target or `loopback` address once the bot listens, and `None` until then. It must be cheap."""

    def streams(self) -> Streams:
        """In place of `address`, for a bot that speaks lines. Waits for the runner, whose time is not the bot's."""

    def exit(self, wait: float = 0) -> Exit | None:
        """How the bot ended, or `None` if it still runs after `wait` seconds.

        Raises `ArenaFailure` if the runner, not the bot, was the cause.
        """

    def pid(self) -> int | None:
        """The host process that all the bot's processes descend from, if it can be seen from here."""

    def pause(self) -> None:
        """Keep the bot and all that it started from running. Cheap: it neither waits for that nor raises."""

    def resume(self) -> None:
        """Undo `pause`, as cheaply. A paused bot can be stopped without it."""

    def memory(self) -> int | None:
        """The bytes that the bot and all that it started now hold, if that can be found out."""

    def stop(self) -> None:
        """End the bot and all that it started. Never raises, and may be called twice."""


class Runner(Protocol):
    def check(self) -> None:
        """Raise `ArenaFailure`, saying what to install or change, unless bots can run here."""

    def libraries(self) -> dict[str, str]:
        """What a Python bot can import, with versions, including "python" itself."""

    def python(self) -> str:
        """The program that runs Python in a bot's command."""

    def toolchain(self, program: str) -> str:
        """Letters and digits that change when what a build by `program` relies on does. It must be cheap."""

    def reap(self) -> None:
        """Remove whatever an earlier run of this arena left behind."""

    def start(self, package: Package, log: Log) -> RunningBot:
        """Start the bot without waiting for it to listen. Raises `ArenaFailure` if the runner fails.

        The bot must end when this process does, however that happens.
        """
