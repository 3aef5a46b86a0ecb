"""The stdin and stdout of a bot that speaks lines."""

from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Iterator
from typing import Protocol

_CHUNK = 1 << 16


class Streams(Protocol):
    """One thread may write while another reads. Both calls block, but not once the bot has been stopped."""

    def write(self, data: bytes) -> None:
        """Waits while the bot is not reading. May raise `OSError` if it never will."""

    def end_input(self) -> None: ...

    def read(self) -> bytes:
        """Some of the bot's stdout, and in the end nothing."""


class Pipes:
    def __init__(self) -> None:
        self._their_stdin, self._stdin = _pipe()
        self._stdout, self._their_stdout = _pipe()

    @contextlib.contextmanager
    def bot_ends(self) -> Iterator[tuple[int, int]]:
        """The descriptors to start the bot with, as its stdin and stdout."""
        with self._their_stdin, self._their_stdout:
            yield self._their_stdin.fileno(), self._their_stdout.fileno()

    def write(self, data: bytes) -> None:
        unwritten = memoryview(data)
        while unwritten:
            unwritten = unwritten[self._stdin.write(unwritten) :]

    def end_input(self) -> None:
        self._stdin.close()

    def read(self) -> bytes:
        if not (output := self._stdout.read(_CHUNK)):
            self._stdout.close()
        return output


def _pipe() -> tuple[io.FileIO, io.FileIO]:
    reading, writing = os.pipe()
    return io.FileIO(reading, "r"), io.FileIO(writing, "w")
