"""Starting processes that cannot outlive the arena. The other end is `keeper`."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners import family
from crazy8_arena.runners.base import BOT_ENVIRONMENT
from crazy8_arena.runners.log import Log

_LAUNCH_TIMEOUT = 120


class ProcessTree:
    """A process and all its descendants."""

    def __init__(self, keeper: socket.socket) -> None:
        self._keeper = keeper
        self._received = b""
        self._paused: list[int] = []
        if (pid := self._number(0, _LAUNCH_TIMEOUT)) is None:
            raise ArenaFailure("the bot launcher does not answer")
        self.pid = pid

    def status(self, wait: float = 0) -> int | None:
        """The exit status, negative for a signal; `None` if it still runs after `wait` seconds."""
        return self._number(1, wait)

    def pause(self) -> None:
        """The keeper runs on, so that it can still end the rest."""
        self._paused = family.descendants(self.pid)
        _signal(self._paused, signal.SIGSTOP)

    def resume(self) -> None:
        _signal(self._paused, signal.SIGCONT)
        self._paused = []

    def memory(self) -> int | None:
        return family.memory_below(self.pid)

    def stop(self) -> None:
        """Returns once every process has gone."""
        with contextlib.suppress(OSError):
            self._keeper.settimeout(30)
            self._keeper.shutdown(socket.SHUT_WR)
            while self._keeper.recv(64):
                pass
        self._keeper.close()

    def _number(self, index: int, wait: float) -> int | None:
        """One of the numbers that the keeper sends."""
        while self._received.count(b"\n") <= index:
            self._keeper.settimeout(wait)
            try:
                data = self._keeper.recv(64)
            except (TimeoutError, BlockingIOError):
                return None
            if not data:
                raise ArenaFailure("the process that watches over a bot was killed")
            self._received += data
        return int(self._received.split()[index])


def _signal(processes: list[int], number: int) -> None:
    for process in processes:
        with contextlib.suppress(OSError):
            os.kill(process, number)


class Launcher:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._socket: socket.socket | None = None

    def launch(
        self,
        *,
        folder: Path,
        scratch: Path,
        log: Log,
        environment: Mapping[str, str],
        entry: str | None = None,
        command: Sequence[str] | None = None,
        stdio: Sequence[int] = (),
    ) -> ProcessTree:
        """Serve the Python file `entry`, or run `command`, in `folder`. `scratch` is removed afterwards."""
        request = {
            "folder": str(folder),
            "scratch": str(scratch),
            "environment": dict(environment),
            "entry": entry,
            "command": command,
        }
        ours, theirs = socket.socketpair()
        output = log.pipe()
        try:
            with self._lock, theirs:
                socket.send_fds(self._connection(), [b"."], [theirs.fileno(), output, *stdio])
            ours.sendall(json.dumps(request).encode() + b"\n")
            return ProcessTree(ours)
        except OSError as error:
            ours.close()
            shutil.rmtree(scratch, ignore_errors=True)
            raise ArenaFailure(f"cannot start a process: {error}") from error
        finally:
            os.close(output)

    def _connection(self) -> socket.socket:
        if self._socket is None or self._process is None or self._process.poll() is not None:
            self._socket, theirs = socket.socketpair()
            environment = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
            with theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "crazy8_arena.runners.process.keeper", str(theirs.fileno())],
                    pass_fds=[theirs.fileno()],
                    env=environment | BOT_ENVIRONMENT,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    start_new_session=True,
                )
        return self._socket
