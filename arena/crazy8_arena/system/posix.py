"""Linux and macOS."""

from __future__ import annotations

import contextlib
import fcntl
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

assert sys.platform != "win32"  # type checkers stop here on other systems

UNIX_SOCKETS = True
OUTPUT_ENCODING: str | None = None
"""For stdout and stderr. `None` leaves it to the locale."""
WorkerConnection = Connection

# Stopped processes that lose their parent are sent SIGHUP, along with the rest of their group.
_WATCHDOG = ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"]


def try_lock(descriptor: int, *, shared: bool = False) -> bool:
    """The lock ends with the process, and does not keep anyone from reading the file."""
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def unlock(descriptor: int) -> None:
    fcntl.flock(descriptor, fcntl.LOCK_UN)


def socket_answers(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        return connection.connect_ex(path) == 0


def flush(path: Path) -> None:
    """Wait until a file or folder is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_private(folder: Path) -> None:
    """Keep other users from the folder and from all that is put in it later."""
    folder.chmod(0o700)


def restart(environment: Mapping[str, str]) -> NoReturn:
    """Run this program again from its start, in place of this run."""
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)


def start_worker(command: Sequence[str], connection: WorkerConnection) -> subprocess.Popen[bytes]:
    """Out of Ctrl-C's reach. Its last argument is for `worker_connection`, and it must end when that closes."""
    return subprocess.Popen(
        [*command, str(connection.fileno())],
        pass_fds=[connection.fileno()],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )


def favour_throughput() -> None:
    """For this thread and all that it starts: one that is woken waits until its waker pauses, and does not preempt it.

    A call to a bot wakes a chain of threads, each of which would otherwise stop at a lock that the last still holds.
    """
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def worker_connection(argument: str) -> WorkerConnection:
    os.set_inheritable(int(argument), False)
    return Connection(int(argument))


class ProcessGroup:
    """A command and all that it starts. They are out of Ctrl-C's reach, and end when this process does.

    The group's leader is a shell that reads a pipe from us, and kills the group when that closes.
    """

    def __init__(self, command: Sequence[str], folder: Path, **options: Any) -> None:
        """`options` are those of `subprocess.Popen`."""
        quiet = subprocess.DEVNULL
        self._watchdog = subprocess.Popen(_WATCHDOG, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0)
        try:
            self.process = subprocess.Popen(command, cwd=folder, process_group=self._watchdog.pid, **options)
        except BaseException:
            self._watchdog.communicate()
            raise

    def members(self) -> list[int]:
        import psutil  # slow to import

        with contextlib.suppress(psutil.Error):
            if self.process.poll() is None:
                return [self.process.pid, *(child.pid for child in psutil.Process(self.process.pid).children(True))]
        return []

    def pause(self) -> None:
        self._signal(signal.SIGSTOP)
        self._watchdog.send_signal(signal.SIGCONT)

    def resume(self) -> None:
        self._signal(signal.SIGCONT)

    def end(self) -> None:
        members = self.members()  # some may have left the group
        self._signal(signal.SIGKILL)
        for member in members:
            with contextlib.suppress(OSError):
                os.kill(member, signal.SIGKILL)
        self.process.wait()
        if self._watchdog.stdin:
            self._watchdog.stdin.close()
        self._watchdog.wait()

    def _signal(self, number: int) -> None:
        if self._watchdog.returncode is None:  # or else the group's number may be another's by now
            with contextlib.suppress(OSError):
                os.killpg(self._watchdog.pid, number)
