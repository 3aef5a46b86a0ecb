"""Windows. `posix` says what each name is for."""

from __future__ import annotations

import contextlib
import functools
import msvcrt
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from multiprocessing import connection as connections
from pathlib import Path
from typing import Any, NoReturn

import psutil
import pywintypes
import win32api
import win32con
import win32file
import win32job
import win32security
import winerror

assert sys.platform == "win32"  # type checkers stop here on other systems

UNIX_SOCKETS = False
OUTPUT_ENCODING: str | None = "utf-8"
WorkerConnection = connections.PipeConnection

# Nobody else can read a locked byte, so it lies past the end of the file.
_LOCKED_BYTE = 1 << 30
_END_SECONDS = 10


@contextlib.contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        raise OSError(None, error.strerror, None, error.winerror) from None


def _locked_place() -> Any:
    place = pywintypes.OVERLAPPED()
    place.Offset = _LOCKED_BYTE
    return place


@_as_os_error()
def try_lock(descriptor: int, *, shared: bool = False) -> bool:
    flags = win32con.LOCKFILE_FAIL_IMMEDIATELY | (0 if shared else win32con.LOCKFILE_EXCLUSIVE_LOCK)
    try:
        win32file.LockFileEx(msvcrt.get_osfhandle(descriptor), flags, 1, 0, _locked_place())
    except pywintypes.error as error:
        if error.winerror != winerror.ERROR_LOCK_VIOLATION:
            raise
        return False
    return True


@_as_os_error()
def unlock(descriptor: int) -> None:
    win32file.UnlockFileEx(msvcrt.get_osfhandle(descriptor), 1, 0, _locked_place())


def socket_answers(path: str) -> bool:
    return False


def flush(path: Path) -> None:
    if not path.is_dir():  # a folder cannot be opened, and NTFS journals its changes
        with path.open("r+b") as file:
            os.fsync(file.fileno())


@_as_os_error()
def make_private(folder: Path) -> None:
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32con.TOKEN_QUERY)
    user, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
    # Nothing is inherited from above; the user has full access, here and to all that is put below.
    rule = f"D:P(A;OICI;FA;;;{win32security.ConvertSidToStringSid(user)})"
    access = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(rule, win32security.SDDL_REVISION_1)
    win32security.SetFileSecurity(str(folder), win32security.DACL_SECURITY_INFORMATION, access)


def restart(environment: Mapping[str, str]) -> NoReturn:
    """`exec` here would return to the shell at once, and leave the new process to compete for the console."""
    signal.signal(signal.SIGINT, lambda *_: None)  # the new process hears Ctrl-C too
    command = [sys.executable, *sys.orig_argv[1:]]
    sys.exit(_start_in(_own_job(), command, env=environment, stdin=0, stdout=1, stderr=2).wait())


def start_worker(command: Sequence[str], connection: WorkerConnection) -> subprocess.Popen[bytes]:
    os.set_handle_inheritable(connection.fileno(), True)
    return _start_in(
        _own_job(),
        [*command, str(connection.fileno())],
        subprocess.CREATE_NO_WINDOW,
        startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": [connection.fileno()]}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )


def favour_throughput() -> None:
    """Windows has no such hint."""


def worker_connection(argument: str) -> WorkerConnection:
    os.set_handle_inheritable(int(argument), False)
    return WorkerConnection(int(argument))


@_as_os_error()
def _new_job() -> Any:
    """Its processes end when its handle closes, as it does when we die. One that crashes shows no dialog."""
    job: Any = win32job.CreateJobObject(None, "")  # type: ignore[func-returns-value]
    limits = win32job.QueryInformationJobObject(job, win32job.JobObjectExtendedLimitInformation)
    limits["BasicLimitInformation"]["LimitFlags"] = (
        win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | win32job.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
    )
    win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, limits)
    return job


_own_jobs: list[Any] = []


@functools.cache
def _own_job() -> Any:
    """Open for as long as this process lives, even if two threads make one each."""
    _own_jobs.append(job := _new_job())
    return job


def _start_in(job: Any, command: Sequence[str], flags: int = 0, **options: Any) -> subprocess.Popen[bytes]:
    """It runs only once it is in the job, so nothing that it starts is outside."""
    process = subprocess.Popen(command, creationflags=flags | win32con.CREATE_SUSPENDED, **options)
    try:
        with _as_os_error():
            win32job.AssignProcessToJobObject(job, int(process._handle))  # type: ignore[attr-defined]
        psutil.Process(process.pid).resume()
    except BaseException:
        process.kill()
        raise
    return process


class ProcessGroup:
    """A Job Object, with a hidden console of its own."""

    def __init__(self, command: Sequence[str], folder: Path, **options: Any) -> None:
        # Windows would look for ./bot in our own folder, and for no other ending than .exe.
        program = str(folder / command[0]) if os.path.dirname(command[0]) else command[0]
        words = [shutil.which(program) or program, *command[1:]]
        self._job = _new_job()
        self._paused: list[psutil.Process] = []
        self.process = _start_in(self._job, words, subprocess.CREATE_NO_WINDOW, cwd=folder, **options)

    def members(self) -> list[int]:
        with contextlib.suppress(pywintypes.error):  # one has begun between counting and listing
            return list(win32job.QueryInformationJobObject(self._job, win32job.JobObjectBasicProcessIdList))
        return []

    def pause(self) -> None:
        for member in self.members():
            with contextlib.suppress(psutil.Error, OSError):
                (process := psutil.Process(member)).suspend()
                self._paused.append(process)

    def resume(self) -> None:
        while self._paused:
            with contextlib.suppress(psutil.Error, OSError):
                self._paused.pop().resume()

    def end(self) -> None:
        win32job.TerminateJobObject(self._job, 1)
        give_up = time.monotonic() + _END_SECONDS
        while (self.members() or self.process.poll() is None) and time.monotonic() < give_up:
            time.sleep(0.002)  # their files cannot be removed until they have gone
