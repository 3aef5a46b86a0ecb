"""A bot's time: a reserve that runs while the bot owes answers, and that answers refill."""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic
from typing import TypeVar

from crazy8_arena.errors import ArenaFailure

T = TypeVar("T")

_LONGEST_SLICE = 0.1
# Waiting for the CPU is given back, up to this many reserves between answers; then the match is replayed.
_MOST_RESERVES_STARVED = 10
_LEAST_PATIENCE = 10.0


class OutOfTime(Exception):
    pass


class Clock:
    """Times are in seconds. `starved(owed)` says how much of the last `owed` was not the bot's doing."""

    def __init__(self, reserve: float, per_answer: float, starved: Callable[[float], float]) -> None:
        self.left = reserve
        self._reserve = reserve
        self._per_answer = per_answer
        self._starved = starved
        self._slice = min(_LONGEST_SLICE, max(reserve / 4, 0.005))
        self._unsettled = 0.0
        self._given_back = 0.0

    def wait(self, poll: Callable[[float], T | None]) -> T:
        """Run the clock until `poll(timeout)` gives something."""
        while True:
            timeout, began = max(0.0, min(self.left, self._slice)), monotonic()
            result = poll(timeout)
            # If we overslept, the host stood still, and so did the bot.
            elapsed = min(monotonic() - began, timeout + 0.005)
            self.left -= elapsed
            self._unsettled += elapsed
            if self._unsettled >= self._slice or self.left <= 0:
                self._settle()
            if result is not None:
                return result
            if self.left <= 0:
                raise OutOfTime

    def answered(self, count: int) -> None:
        if count:
            self.left = min(self._reserve, self.left + count * self._per_answer)
            self._given_back = 0.0
        elif self.left <= 0:  # empty replies must not keep a bot alive
            raise OutOfTime

    def _settle(self) -> None:
        starved, self._unsettled = self._starved(self._unsettled), 0.0
        self.left = min(self._reserve, self.left + starved)
        self._given_back += starved
        if self._given_back > max(_LEAST_PATIENCE, _MOST_RESERVES_STARVED * self._reserve):
            raise ArenaFailure("the host is too busy to time bots fairly; use fewer workers")
