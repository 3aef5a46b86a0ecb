"""Pausing every process of a sandbox or container, from its first process."""

from __future__ import annotations

import contextlib
import os
import signal
import time

from . import usage

PAUSE, RESUME = b"P", b"G"

# Seconds of CPU. Each pause is forgiven the first: a running thread's time is booked late, and stopping takes a little.
_TO_STOP, _MOST_STOLEN = 0.025, 0.5


class Pause:
    """No process can catch the signal. But one can arrange to be woken, as by a timer, so a pause is also watched."""

    def __init__(self) -> None:
        self.on = False
        self._stolen = 0.0
        self._seen, self._seen_at = usage.Activity(), 0.0

    def obey(self, order: bytes) -> None:
        if order == PAUSE and not self.on:
            _signal_all(signal.SIGSTOP)
            self.on, self._stolen = True, max(0.0, self._stolen - _TO_STOP)
            self._seen, self._seen_at = usage.Activity(), time.monotonic()
        elif order == RESUME and self.on:
            self._count_stolen()
            self.on = False
            _signal_all(signal.SIGCONT)

    def is_defied(self) -> bool:
        if self.on and self._count_stolen():
            _signal_all(signal.SIGSTOP)
        return self._stolen > _MOST_STOLEN

    def _count_stolen(self) -> float:
        seen, now = usage.Activity(), time.monotonic()
        used = seen.cpu_since(self._seen)
        # At most a look's worth is presumed, for we may have been kept from looking.
        used = min(now - self._seen_at, usage.LOOK_EVERY) if used is None else used
        self._seen, self._seen_at, self._stolen = seen, now, self._stolen + used
        return used


def _signal_all(number: int) -> None:
    """The kernel signals them in one step, which no fork can slip through."""
    assert os.getpid() == 1, "anywhere else, this would reach all of the user's processes"
    with contextlib.suppress(OSError):
        os.kill(-1, number)
