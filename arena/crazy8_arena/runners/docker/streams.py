"""The stdin and stdout of a contained bot that speaks lines."""

from __future__ import annotations

import contextlib
import queue
import socket
import threading
from collections.abc import Callable

from crazy8_arena.runners.docker.container import STDOUT, Container
from crazy8_arena.runners.inside import pipes, relay
from crazy8_arena.runners.log import Log


class RelayedStreams:
    """The arena's end of `inside.pipes`. `tell` sends a frame to the relay."""

    def __init__(self, tell: Callable[[bytes, bytes], None]) -> None:
        self._tell = tell
        self._output: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._taken = threading.Semaphore(0)
        self._ended = False

    def write(self, data: bytes) -> None:
        for start in range(0, len(data), relay.CHUNK):
            if self._ended:
                raise BrokenPipeError
            self._tell(pipes.INPUT, data[start : start + relay.CHUNK])
            self._taken.acquire()

    def end_input(self) -> None:
        self._tell(pipes.INPUT, b"")

    def read(self) -> bytes:
        self._tell(pipes.WANT, b"")
        return self._output.get()

    def hear(self, kind: bytes, data: bytes) -> None:
        if kind == pipes.OUTPUT:
            self._output.put(data)
        else:
            self._taken.release()

    def end(self) -> None:
        """The relay has gone."""
        self._ended = True
        self._output.put(b"")
        self._taken.release()


class AttachedStreams:
    """Of a bot that has a container to itself. Its stderr goes to the log as its stdout is read."""

    def __init__(self, container: Container, log: Log) -> None:
        self._stdio, self._output, self._log = container.stdio, container.output(), log

    def write(self, data: bytes) -> None:
        self._stdio.sendall(data)

    def end_input(self) -> None:
        with contextlib.suppress(OSError):
            self._stdio.shutdown(socket.SHUT_WR)

    def read(self) -> bytes:
        for stream, data in self._output:
            if stream == STDOUT and data:
                return data
            self._log.write(data)
        return b""
