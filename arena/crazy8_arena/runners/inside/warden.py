"""The first process of a sandbox: it starts the bot within its limits, and watches it.

The kernel lets nothing in the sandbox signal its first process, and kills the rest when that ends. The warden ends
when the bot does, or when its connection to the arena closes for any reason.

It sends two messages to the arena. The first carries a descriptor of the scratch folder, and says that everything
is set up and only the bot's code is left to run. The second is the bot's exit status, or one of `reports`.
The arena sends its orders, and then only those of `pause`.
"""

from __future__ import annotations

import ctypes
import errno
import marshal
import os
import resource
import select
import signal
import socket
import sys
import time

from . import usage
from .bot import become_bot
from .pause import Pause
from .reports import DEFIED, OUT_OF_MEMORY

_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 4, 22, 2
_CLONE_NEWUSER = 0x10000000
_NOBODY = 65534
_LOOK_AT_THE_IDLE_EVERY = 0.2
_TOO_LITTLE_TO_GROW = 0.01  # seconds of CPU since its memory was last measured
_PIDFD_OPEN = 434  # on every machine; `os` lacks it in a Python that was built for old kernels
_LIBC = ctypes.CDLL(None, use_errno=True)


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def main() -> None:
    arena = socket.socket(fileno=int(sys.argv[1]))
    orders = marshal.loads(arena.recv(1 << 20))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a handler would let the bot's signal through
    if os.getuid() == 0:
        _leave_root(orders["user"])
    os.chdir(orders["folder"])
    _check(_LIBC.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0))  # closes /proc/1 to the bot
    bot = os.fork()
    if bot == 0:
        _restrict(orders["rlimits"], orders["filter"])
        scratch = os.open(orders["scratch"], os.O_PATH)
        socket.send_fds(arena, [b"ready"], [scratch])
        os.close(scratch)
        arena.close()
        become_bot(orders["entry"], orders["command"])
    if exit_report := _watch(bot, arena, orders["memory"], orders["cores"], orders["scratch"]):
        arena.send(exit_report)
        # Orders left unread would reset the connection, and the arena would hear that before the report.
        arena.shutdown(socket.SHUT_RD)
        while arena.recv(1):
            pass
    os._exit(0)


def _check(result: int) -> None:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _leave_root(user: int) -> None:
    """Processes are counted by user and user namespace, so every bot needs one or the other to itself."""
    os.setgroups([])
    try:
        os.setgid(user)
        os.setuid(user)
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        # The host is itself a container with few user ids.
        os.setgid(_NOBODY)
        os.setuid(_NOBODY)
        _check(_LIBC.unshare(_CLONE_NEWUSER))
        _check(_LIBC.capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()))


def _restrict(rlimits: dict[int, int], instructions: bytes) -> None:
    _check(_LIBC.prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0))
    os.setsid()
    with open("/proc/self/oom_score_adj", "wb") as score:
        score.write(b"1000")  # a host short of memory should kill a bot before the arena
    for kind, most in rlimits.items():
        hard = resource.getrlimit(kind)[1]
        most = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (most, most))
    program = _Filter(len(instructions) // 8, instructions)
    _check(_LIBC.prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0))


def _watch(bot: int, arena: socket.socket, memory: int, cores: list[int], scratch: str) -> bytes | None:
    _check(ending := _LIBC.syscall(_PIDFD_OPEN, bot, 0))
    pause, core_limit, times_over = Pause(), usage.CoreLimit(cores), 0
    seen, next_look = usage.Activity(), time.monotonic() + usage.LOOK_EVERY
    while True:
        if arena in select.select([arena, ending], [], [], max(0.0, next_look - time.monotonic()))[0]:
            if not (order := arena.recv(1)):
                return None
            pause.obey(order)
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == bot:
                return b"%d" % os.waitstatus_to_exitcode(ended[1])
        if time.monotonic() < next_look:
            continue
        next_look = time.monotonic() + usage.LOOK_EVERY
        if pause.is_defied():
            return DEFIED
        activity = usage.Activity()
        if (used := activity.cpu_since(seen)) is not None and used < _TOO_LITTLE_TO_GROW and not times_over:
            # Most of a heat's bots are idle, and watching them all closely would cost a good part of a core.
            next_look = time.monotonic() + _LOOK_AT_THE_IDLE_EVERY
            continue
        seen, processes = activity, list(activity.cpu)
        # Twice running, because a child shows all its parent's memory for a moment while it starts a program.
        times_over = times_over + 1 if usage.over_memory(processes, memory, scratch) else 0
        if times_over >= 2:
            return OUT_OF_MEMORY
        core_limit.enforce(processes)
