"""A bot's time: a reserve that runs while the bot owes answers, and that answers refill.

Time in which other work kept the bot from the CPU is given back. A bot can pretend to be kept waiting, so this
comes out of an allowance. When that is spent, our own share of a core decides whether the bot or the host is at fault.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic
from typing import TypeVar

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.starvation import core_share

T = TypeVar("T")

_LONGEST_SLICE = 0.1
# The allowance is this many times the reserve, and each answer restores this many times what it regains.
_PATIENCE = 10
_LEAST_ALLOWANCE, _LEAST_RESTORED = 10.0, 0.1
# Shares of a core. No host that gives us more than the first could have used up an honest bot's allowance.
_OVERLOADED, _BUSY = 1 / 6, 0.6


class OutOfTime(Exception):
    pass


@dataclass
class Account:
    """What some clocks have charged a bot in all, less what they gave back."""

    seconds: float = 0.0


class Clock:
    """Times are in seconds. `starved(owed)` is how much of the last `owed` was not the bot's doing, if it is known."""

    def __init__(
        self,
        reserve: float,
        per_answer: float,
        starved: Callable[[float], float | None],
        share: Callable[[], float] = core_share,
        account: Account | None = None,
    ) -> None:
        self.left = reserve
        self._account = account or Account()
        self._used = 0.0
        self._reserve = reserve
        self._per_answer = per_answer
        self._starved = starved
        self._share = share
        self._slice = min(_LONGEST_SLICE, max(reserve / 4, 0.005))
        self._allowance = self._full_allowance = max(_LEAST_ALLOWANCE, _PATIENCE * reserve)
        self._unsettled = 0.0
        # Since the reserve was last full: the time that could not be measured, and whether any was not given back.
        self._unseen = 0.0
        self._withheld = False

    def wait(self, poll: Callable[[float], T | None]) -> T:
        """Run the clock until `poll(timeout)` gives something."""
        while True:
            timeout, began = max(0.0, min(self.left, self._slice)), monotonic()
            result = poll(timeout)
            # If we overslept, the host stood still, and so did the bot.
            elapsed = min(monotonic() - began, timeout + 0.005)
            self.left -= elapsed
            self._used += elapsed
            self._account.seconds += elapsed
            self._unsettled += elapsed
            if self._unsettled >= self._slice or self.left <= 0:
                self._settle()
            if result is not None:
                return result
            if self.left <= 0:
                self._run_out()

    def lap(self) -> float:
        """How long it has run since the last lap, whether or not that has been given back."""
        used, self._used = self._used, 0.0
        return used

    def answered(self, count: int) -> None:
        if count:
            self.left = min(self._reserve, self.left + count * self._per_answer)
            restored = count * max(_LEAST_RESTORED, _PATIENCE * self._per_answer)
            self._allowance = min(self._full_allowance, self._allowance + restored)
            if self.left == self._reserve:
                self._unseen, self._withheld = 0.0, False
        elif self.left <= 0:  # empty replies must not keep a bot alive
            self._run_out()

    def _settle(self) -> None:
        owed, self._unsettled = self._unsettled, 0.0
        starved = self._starved(owed)
        if starved is None:
            self._unseen += owed
        else:
            self._give_back(starved)

    def _give_back(self, seconds: float) -> None:
        self._withheld = self._withheld or seconds > self._allowance
        seconds = min(seconds, self._allowance)
        self._allowance -= seconds
        self._account.seconds -= seconds
        self.left = min(self._reserve, self.left + seconds)

    def _run_out(self) -> None:
        """Raises, unless a bot that we cannot watch is likely to have lost time as we would."""
        if self._withheld or self._unseen > self._slice:
            share, unseen, self._unseen = self._share(), self._unseen, 0.0
            if share < _BUSY:
                self._give_back(unseen * (1 - share))
            if self.left > 0:
                return
            if self._withheld and share < _OVERLOADED:
                raise ArenaFailure("the host is too busy to time bots fairly; use fewer workers")
        raise OutOfTime
