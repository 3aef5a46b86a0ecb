"""Talking to a bot over its stdin and stdout.

A thread writes and another reads, so that plain blocking pipes will do and a bot can block only those two. A whole
batch is written ahead, which shows the bot just what gRPC would. Its output is looked at only while its own clock
runs, so a flood costs no other bot any time.
"""

from __future__ import annotations

import contextlib
import queue
import threading
from collections.abc import Sequence
from time import monotonic

from crazy8_arena.match.connection import Closed, Violation
from crazy8_arena.match.lines.encoding import setup_line
from crazy8_arena.match.lines.replies import Replies
from crazy8_arena.runners.log import Log
from crazy8_arena.runners.streams import Streams
from crazy8_sdk.v1 import bot_pb2

_WRITTEN_AHEAD = 4096
_MOST_UNREAD = 1 << 17
_CLOSING_SECONDS = 2


class LinesConnection:
    def __init__(self, streams: Streams, log: Log) -> None:
        self._streams, self._log = streams, log
        self._replies = Replies(log)
        self._outgoing: queue.SimpleQueue[tuple[bytes, int] | None] = queue.SimpleQueue()  # lines, and their turns
        self._writing = False
        self._offered = self._answered = 0  # turns that the bot may have seen, and its answers
        self._unread_results = 0
        self._output = bytearray()
        self._ended = self._abandoned = False
        self._changed = threading.Condition()
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._write, self._read)]
        for thread in self._threads:
            thread.start()

    def send_setup(self, setup: bot_pb2.Setup) -> None:
        self._outgoing.put((setup_line(setup), 0))

    def send(self, results: Sequence[bytes], turns: Sequence[bytes], time_left: float) -> None:
        """`time_left` is not sent, for it would be stale by the time that a line was read."""
        self._unread_results += len(results)
        self._outgoing.put((b"".join((*results, *turns)), len(turns)))

    def finish_sending(self) -> None:
        self._outgoing.put(None)

    def receive(self, timeout: float) -> bot_pb2.PlayResponse | None:
        was_ready = self._replies.ready
        answers = self._replies.read(self._take_output(timeout))
        self._answered += len(answers.choices)
        if self._answered > self._offered:
            if not self._replies.ready:
                raise Violation('answered the setup with a choice, and not with {"ready": true}')
            raise Violation('gave more answers than it had read turns; only a line of type "turn" takes one')
        if self._replies.ready and not was_ready:
            return bot_pb2.PlayResponse(greeting=bot_pb2.Greeting(max_batch=_WRITTEN_AHEAD))
        if not answers.choices:
            return None
        # Results are written before turns, so an answer shows that they have been read.
        answers.results_read, self._unread_results = self._unread_results, 0
        return bot_pb2.PlayResponse(answers=answers)

    def likely_mistake(self, silent: bool) -> str | None:
        if mistake := self._replies.likely_mistake():
            return mistake
        if not silent:
            return None
        if not self._replies.ready:
            return 'it must answer the setup with {"ready": true}, and flush stdout without waiting for stdin to end'
        if self._writing:
            return "it had stopped reading stdin, so it is probably slow or stuck"
        return "if it is not slow or stuck, it left a turn unanswered or did not flush stdout"

    def abandon(self) -> None:
        with self._changed:
            if not self._abandoned:
                self._log.write(bytes(self._replies.unfinished + self._output))
            self._abandoned = True
            self._output.clear()
            self._changed.notify_all()

    def close(self) -> None:
        self.finish_sending()
        deadline = monotonic() + _CLOSING_SECONDS  # a process that escaped the runner could hold the pipes open
        for thread in self._threads:
            thread.join(deadline - monotonic())

    def _take_output(self, timeout: float) -> bytes:
        with self._changed:
            self._changed.wait_for(lambda: self._output or self._ended, timeout)
            if self._ended and not self._output:
                raise Closed("it closed its stdout")
            output = bytes(self._output)
            self._output.clear()
            self._changed.notify_all()
        return output

    def _write(self) -> None:
        for lines, turns in iter(self._outgoing.get, None):
            self._offered += turns
            self._writing = True
            with contextlib.suppress(OSError):  # if the bot has gone, reading will tell
                self._streams.write(lines)
                self._writing = False
        self._streams.end_input()

    def _read(self) -> None:
        while not self._ended:
            output = self._streams.read()
            with self._changed:
                self._changed.wait_for(lambda: len(self._output) < _MOST_UNREAD)
                if self._abandoned:
                    self._log.write(output)
                else:
                    self._output += output
                self._ended = not output
                self._changed.notify_all()
