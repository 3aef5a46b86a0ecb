"""The stdin and stdout of a bot that speaks lines, as the relay holds them.

Each piece is asked for or acknowledged. So neither end stores more than one, and the relay never waits for either.
"""

from __future__ import annotations

import os
from collections.abc import Callable

# The arena sends INPUT, and more after TAKEN; an empty one ends stdin. It sends WANT, and gets one OUTPUT for it.
INPUT, TAKEN, WANT, OUTPUT = b"I", b"T", b"W", b"O"
_LARGEST_PIPE = 1 << 20


class Pipes:
    def __init__(self, send: Callable[[bytes, bytes], None]) -> None:
        self._send = send
        self._their_stdin, self._stdin = os.pipe()
        self._stdout, self._their_stdout = os.pipe()
        # So that the bot can open them again, as /dev/stdin and /dev/stdout.
        os.fchmod(self._stdin, 0o644)
        os.fchmod(self._stdout, 0o622)
        os.set_blocking(self._stdin, False)
        os.set_blocking(self._stdout, False)
        self._unread = bytearray()
        self._wanted = False

    def give_to_bot(self) -> None:
        os.dup2(self._their_stdin, 0)
        os.dup2(self._their_stdout, 1)

    def close_bot_ends(self) -> None:
        os.close(self._their_stdin)
        os.close(self._their_stdout)

    def awaited(self) -> tuple[list[int], list[int]]:
        """The descriptors to read and to write."""
        return [self._stdout] if self._wanted else [], [self._stdin] if self._unread else []

    def obey(self, kind: bytes, content: bytes) -> None:
        if kind == WANT:
            self._wanted = True
        elif content:
            self._unread += content
        else:
            os.close(self._stdin)

    def exchange(self) -> None:
        if self._unread:
            self._write()
        if self._wanted:
            self.pass_output()

    def pass_output(self) -> None:
        try:
            output = os.read(self._stdout, _LARGEST_PIPE)
        except BlockingIOError:
            return
        self._wanted = False
        self._send(OUTPUT, output)

    def _write(self) -> None:
        try:
            del self._unread[: os.write(self._stdin, self._unread)]
        except BlockingIOError:
            return
        except OSError:  # if the bot has gone, reading will tell
            self._unread.clear()
        if not self._unread:
            self._send(TAKEN, b"")
