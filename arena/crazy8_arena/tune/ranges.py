"""A parameter that is being tuned, and its place on the scale from 0 to 1 that the search works in."""

from __future__ import annotations

import math
from dataclasses import dataclass

from crazy8_sdk.params import Param


@dataclass(frozen=True)
class Range:
    name: str
    start: float
    low: float
    high: float
    whole: bool
    written: bool
    """Whether bot.toml gives the range, rather than the bot's code."""

    def __post_init__(self) -> None:
        """Raises a `ValueError` if it is read from a file that no arena wrote."""
        Param(self.start, self.low, self.high)

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high and not (self.whole and value % 1)

    def place(self, value: float) -> float:
        return (value - self.low + self._slack) / self._width

    def value(self, place: float) -> float:
        """To about a thousandth of the range: games cannot tell finer values apart, and people have to read them."""
        digits = 0 if self.whole else 3 - math.floor(math.log10(self._width))
        return float(min(max(round(self.low - self._slack + place * self._width, digits), self.low), self.high)) + 0.0

    @property
    def _slack(self) -> float:
        """So that the first and last whole numbers are as likely as the rest."""
        return 0.5 if self.whole else 0.0

    @property
    def _width(self) -> float:
        return self.high - self.low + 2 * self._slack
