"""A bot's output, capped."""

from __future__ import annotations

import os
import threading

LOG_LIMIT = 64 * 1024


class Log:
    """Keeps the start and the end: the start shows what a bot was doing, the end why it died."""

    def __init__(self) -> None:
        self._head = bytearray()
        self._tail = bytearray()
        self._written = 0
        self._lock = threading.Lock()
        self._readers: list[threading.Thread] = []

    def write(self, data: bytes) -> None:
        with self._lock:
            self._written += len(data)
            room = LOG_LIMIT // 2 - len(self._head)
            self._head += data[:room]
            self._tail += data[room:]
            del self._tail[: -LOG_LIMIT // 2]

    def pipe(self) -> int:
        """A descriptor for a bot to write to, which never stays full. The caller closes its own copy."""
        reading, writing = os.pipe()
        reader = threading.Thread(target=self._drain, args=(reading,), daemon=True)
        self._readers.append(reader)
        reader.start()
        return writing

    def _drain(self, descriptor: int) -> None:
        while data := os.read(descriptor, 1 << 16):
            self.write(data)
        os.close(descriptor)

    def settle(self) -> None:
        """Wait for the last output of bots that have been stopped."""
        while self._readers:
            self._readers.pop().join(timeout=2)

    def mark(self) -> int:
        return self._written

    def since(self, mark: int, most: int) -> str:
        """The last `most` bytes written after `mark`."""
        with self._lock:
            count = min(self._written - mark, most)
            return (self._head + self._tail)[-count:].decode(errors="replace").strip() if count else ""

    def text(self) -> str:
        with self._lock:
            dropped = self._written - len(self._head) - len(self._tail)
            gap = f"\n[{dropped:,} bytes left out]\n".encode() if dropped else b""
            return (self._head + gap + self._tail).decode(errors="replace")
