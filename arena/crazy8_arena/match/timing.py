"""The time that a bot's choices took, kept in a form that is small and can be added up."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crazy8_sdk.client.results import TimeUsed

_BANDS_TO_A_DOUBLING = 32
_SHORTEST = 1e-6


@dataclass
class Timing:
    """Times are in seconds."""

    seconds: float = 0.0
    longest: float = 0.0
    lowest_reserve: float = math.inf
    bands: dict[int, int] = field(default_factory=dict)
    """How many choices took a time within each band. A band is 2% wide."""

    def add(self, choices: int, seconds: float, slow: Sequence[float] = ()) -> None:
        """Choices that were answered together share their time evenly, but for those that the bot says were `slow`."""
        self.seconds += seconds
        if slow and (claimed := sum(slow)):
            # The bot may say anything, so its word only divides up what we measured.
            scale = seconds / claimed if claimed > seconds or len(slow) == choices else 1.0
            for its in slow:
                self._count(1, its * scale)
            choices, seconds = choices - len(slow), seconds - claimed * scale
        if choices:
            self._count(choices, seconds / choices)

    def _count(self, choices: int, each: float) -> None:
        band = round(_BANDS_TO_A_DOUBLING * math.log2(max(each, _SHORTEST) / _SHORTEST))
        self.bands[band] = self.bands.get(band, 0) + choices
        self.longest = max(self.longest, each)

    def summary(self, move_ms: int, reserve_ms: int) -> TimeUsed | None:
        """`None` if it has made no choice."""
        from crazy8_sdk.client.results import TimeUsed  # slow to import, and a worker never needs it

        choices = sum(self.bands.values())
        if not choices:
            return None
        within = 0
        for band in sorted(self.bands):
            within += self.bands[band]
            if 100 * within >= 99 * choices:
                break
        p99 = min(self.longest, _SHORTEST * 2 ** (band / _BANDS_TO_A_DOUBLING))
        times = self.seconds / choices, p99, self.longest, self.lowest_reserve
        mean_ms, p99_ms, longest_ms, lowest_ms = (round(1000 * max(0.0, seconds), 3) for seconds in times)
        return TimeUsed(choices, mean_ms, p99_ms, longest_ms, min(lowest_ms, reserve_ms), move_ms, reserve_ms)


def together(timings: Iterable[Timing]) -> Timing:
    whole = Timing()
    for part in timings:
        whole.seconds += part.seconds
        whole.longest = max(whole.longest, part.longest)
        whole.lowest_reserve = min(whole.lowest_reserve, part.lowest_reserve)
        for band, choices in part.bands.items():
            whole.bands[band] = whole.bands.get(band, 0) + choices
    return whole
