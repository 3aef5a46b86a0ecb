"""The first process of a container: it starts the bot, and carries its gRPC bytes over stdin and stdout.

Stdin brings the orders, the bot's files, and then frames; when it closes, the relay ends, and the kernel
kills the rest. Stdout takes frames. The bot's output goes to stderr. Beside a bot that is an image of its own, the
relay has no files and starts nothing. For a bot that speaks lines, it carries those in place of gRPC: see `pipes`.
"""

from __future__ import annotations

import contextlib
import marshal
import os
import select
import signal
import socket
import struct
import sys
import time
from collections.abc import Iterator

from . import usage
from .bot import become_bot
from .pause import Pause
from .pipes import INPUT, WANT, Pipes
from .reports import DEFIED, OUT_OF_MEMORY

HEADER = struct.Struct("!cI")
# READY says that only the bot's code is left to run. ENDED holds its exit status, or one of `reports`.
# The arena sends DATA, the orders of `pause`, and MEMORY, which is answered with the bytes in use.
READY, LISTENING, DATA, CLOSED, ENDED, MEMORY = b"R", b"L", b"D", b"C", b"E", b"M"
BOT_USER, _RELAY_USER = 65534, 65533
CHUNK = 1 << 18

_MOST_UNREAD = 16 << 20
_DIAL_EVERY = 0.003
_OOM_COUNTERS = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")


def main(socket_path: str, folder: str, entry: str | None, command: list[str] | None, lines: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _receive_files(folder)
    pipes = Pipes(_send) if lines and command else None
    bot = _start(folder, entry, command, pipes) if entry or command else None
    if pipes:
        pipes.close_bot_ends()
    # The effective user can open the bot's socket. The real one keeps the bot from signalling, tracing or limiting us.
    _set_user(_RELAY_USER)
    if bot is None:
        _send(READY)
    _Relay(socket_path, bot, pipes, dialling=not lines).run()
    os._exit(0)


def _receive_files(folder: str) -> None:
    """They belong to root, so the bot cannot change them."""
    while piece := marshal.load(sys.stdin.buffer):
        name, data = piece
        path = os.path.join(os.fsencode(folder), name)
        if data is None:
            os.mkdir(path, 0o755)
        else:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o755), "wb") as file:
                file.write(data)


def _set_user(real_user: int) -> None:
    os.setgroups([])
    os.setgid(BOT_USER)
    os.setresuid(real_user, BOT_USER, real_user)


def _start(folder: str, entry: str | None, command: list[str] | None, pipes: Pipes | None) -> int:
    if bot := os.fork():
        return bot
    with open("/proc/self/oom_score_adj", "wb") as score:
        score.write(b"1000")  # so that a lack of memory kills the bot, and the relay lives to say so
    with contextlib.suppress(OSError):
        os.fchmod(2, 0o622)  # so that the bot can open it again as /dev/stdout
    _set_user(BOT_USER)
    os.setsid()
    os.chdir(folder)
    _send(READY)
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    if pipes:
        pipes.give_to_bot()
    become_bot(entry, command)
    return 0


def frame(kind: bytes, data: bytes = b"") -> bytes:
    return HEADER.pack(kind, len(data)) + data


def take_frames(received: bytearray) -> Iterator[tuple[bytes, bytes]]:
    """Removes and yields the whole frames that it starts with."""
    while len(received) >= HEADER.size:
        kind, size = HEADER.unpack_from(received)
        if len(received) < (end := HEADER.size + size):
            return
        data = bytes(received[HEADER.size : end])
        del received[:end]
        yield kind, data


def _send(kind: bytes, data: bytes = b"") -> None:
    unsent = memoryview(frame(kind, data))
    while unsent:
        unsent = unsent[os.write(1, unsent) :]


def _killed_for_memory() -> bool:
    for path in _OOM_COUNTERS:
        with contextlib.suppress(OSError), open(path) as counters:
            return any(line.startswith("oom_kill ") and int(line.split()[1]) for line in counters)
    return False


class _Relay:
    def __init__(self, socket_path: str, bot: int | None, pipes: Pipes | None, dialling: bool) -> None:
        self._socket_path, self._bot, self._pipes = socket_path, bot, pipes
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.setblocking(False)
        self._dialling, self._open = dialling, False
        self._received, self._unread = bytearray(), bytearray()
        self._pause, self._next_look = Pause(), 0.0
        self._woken, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        os.write(waker, b".")  # the bot may have ended already

    def run(self) -> None:
        while True:
            if self._dialling and self._socket.connect_ex(self._socket_path) == 0:
                self._dialling = False
                _send(LISTENING)
            bot = [self._socket.fileno()] if self._open else []
            timeout = _DIAL_EVERY if self._dialling else usage.LOOK_EVERY if self._pause.on else None
            reading, writing = self._pipes.awaited() if self._pipes else (bot, bot if self._unread else [])
            readable = select.select([0, self._woken, *reading], writing, [], timeout)[0]
            # Stdin is read even if the bot reads nothing, or its end could not be seen.
            if 0 in readable and not self._read_arena():
                return
            if self._open and (self._unread or self._socket.fileno() in readable):
                self._exchange()
            if self._pipes:
                self._pipes.exchange()
            if self._woken in readable and self._reap():
                return
            if time.monotonic() >= self._next_look:
                self._next_look = time.monotonic() + usage.LOOK_EVERY
                if self._pause.is_defied():
                    _send(ENDED, DEFIED)
                    return

    def _read_arena(self) -> bool:
        data = os.read(0, CHUNK)
        self._received += data
        for kind, content in take_frames(self._received):
            if kind == MEMORY:
                _send(MEMORY, b"%d" % usage.memory_in_use())
            elif self._pipes and kind in (INPUT, WANT):
                self._pipes.obey(kind, content)
            elif kind != DATA:
                self._pause.obey(kind)
            elif self._socket.fileno() != -1:
                self._open = True  # only once the arena has spoken is there anyone to pass the bot's bytes to
                self._unread += content
        return bool(data)

    def _exchange(self) -> None:
        if self._unread:
            with contextlib.suppress(OSError):  # if the bot has gone, reading will tell
                del self._unread[: self._socket.send(self._unread)]
        self._read_bot()
        if len(self._unread) > _MOST_UNREAD:
            self._hang_up()

    def _read_bot(self) -> bool:
        try:
            data = self._socket.recv(CHUNK)
        except BlockingIOError:
            return False
        except OSError:
            data = b""
        if data:
            _send(DATA, data)
        else:
            self._hang_up()
        return bool(data)

    def _hang_up(self) -> None:
        self._socket.close()
        self._open = False
        self._unread.clear()
        _send(CLOSED)

    def _reap(self) -> bool:
        """Whether the bot has ended."""
        os.read(self._woken, 4096)
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._bot:
                    if self._open:
                        self._read_bot()
                    if self._pipes:
                        self._pipes.pass_output()
                    status = b"%d" % os.waitstatus_to_exitcode(ended[1])
                    _send(ENDED, OUT_OF_MEMORY if _killed_for_memory() else status)
                    return True
        return False
