"""Playing fewer heats at once while memory is short."""

from __future__ import annotations

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Iterator

import psutil

# The rest is for the workers, the arena, and bots that grow.
_SHARE = 0.8


def most_for_one_heat() -> int:
    """In bytes. It follows from the machine, and not from what is running on it just now."""
    return psutil.virtual_memory().total // 2


def _free() -> int:
    return int(_SHARE * psutil.virtual_memory().available)


class MemoryGate:
    """Heats pass in order. Each holds what it is expected to need, since its bots take a while to grow to that."""

    def __init__(self, free: Callable[[], int] = _free) -> None:
        self._free = free
        self._changed = threading.Condition()
        self._waiting: deque[object] = deque()
        self._held = self._budget = 0

    @contextlib.contextmanager
    def holding(self, size: int, given_up: Callable[[], bool]) -> Iterator[None]:
        """Waits until there is room, or nothing else is held, or the caller has `given_up`."""
        with self._changed:
            self._waiting.append(turn := object())
            while not (given_up() or (self._waiting[0] is turn and self._fits(size))):
                self._changed.wait(0.25)
            self._waiting.remove(turn)
            self._held += size
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._held -= size
                self._changed.notify_all()

    def _fits(self, size: int) -> bool:
        # Running heats may not have grown yet, so they count against the most that has been free since they began.
        free = self._free()
        self._budget = max(self._budget, free) if self._held else free
        return not self._held or (self._held + size <= self._budget and size <= free)
