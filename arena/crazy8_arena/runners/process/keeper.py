"""The launcher process of Linux, which forks a keeper for every bot.

The launcher has imported gRPC and the SDK but never used them, and never hears of a game. A fork of it is
therefore a fresh Python bot that costs milliseconds. The keeper is the bot's parent: when the bot ends, or its
connection to the arena closes for any reason, it kills everything that the bot started.

A keeper sends two numbers, a line each: its own process id, and later the bot's exit status.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import select
import shutil
import signal
import socket
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from crazy8_arena.runners.inside.bot import become_bot, import_server

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_LIBC = ctypes.CDLL(None)


def main() -> None:
    requests = socket.socket(fileno=int(sys.argv[1]))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    import_server()
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, 1, 4)
        if not message:
            return
        if os.fork() == 0:
            requests.close()
            _then_exit(_keep, *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _then_exit(work: Callable[..., object], *arguments: object) -> NoReturn:
    """A forked child must never return into its parent's loop."""
    try:
        work(*arguments)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def _prctl(option: int, value: int) -> None:
    _LIBC.prctl(option, value, 0, 0, 0)


def _keep(connection: int, output: int, *stdio: int) -> None:
    """`stdio` is the stdin and stdout of a bot that speaks lines."""
    os.setsid()
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    arena = socket.socket(fileno=connection)
    with arena.makefile("rb") as reader:
        request = json.loads(reader.readline())
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    bot = os.fork()
    if bot == 0:
        arena.close()
        _then_exit(_start_bot, request, output, stdio)
    for descriptor in (output, *stdio):
        os.close(descriptor)
    status = None
    try:
        arena.sendall(b"%d\n" % os.getpid())
        status = _wait(bot, arena)
    except OSError:
        pass  # the arena has gone
    finally:
        _kill_descendants(bot, reaped=status is not None)
        shutil.rmtree(request["scratch"], ignore_errors=True)
    if status is not None:
        with contextlib.suppress(OSError):
            arena.sendall(b"%d\n" % status)


def _wait(bot: int, arena: socket.socket) -> int | None:
    """The bot's exit status, or `None` if the arena hung up or we were told to end first."""
    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    while True:
        child, status = os.waitpid(-1, os.WNOHANG)
        if child == bot:
            return os.waitstatus_to_exitcode(status)
        if child == 0 and (
            arena.fileno() in select.select([arena.fileno(), woken], [], [])[0]
            or signal.SIGTERM in os.read(woken, 4096)
        ):
            return None


def _kill_descendants(bot: int, reaped: bool) -> None:
    """Orphans become our children, even from other sessions, so none is left once we have no child."""
    with contextlib.suppress(OSError):
        os.killpg(bot, signal.SIGKILL)
    if not reaped:
        os.kill(bot, signal.SIGKILL)
        os.waitpid(bot, 0)
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                import psutil  # rarely needed, and slow to import

                for child in psutil.Process().children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        child.kill()
                time.sleep(0.005)


def _start_bot(request: dict[str, Any], output: int, stdio: tuple[int, ...]) -> None:
    os.setpgid(0, 0)
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    for number, descriptor in enumerate(stdio):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(request["folder"])
    os.environ.update(request["environment"])
    become_bot(request["entry"], request["command"])


if __name__ == "__main__":
    main()
