"""An interval for a mean that may be looked at after every deal: Robbins's normal-mixture confidence sequence.

A mean `m` is ruled out once S^2 > (V + rho) log((V + rho) / (rho alpha^2)), where S and V are the sums of `x - m`
and of its square. If the values are symmetric about `m`, as they are about 0 for bots that play alike, the chance
that this ever happens is at most alpha, exactly. For other values that holds as the deals grow many.
"""

from __future__ import annotations

import math

from crazy8_arena.ratings.types import Floats

ALPHA = 0.05
RHO = 5.0
"""Tightest at about 40 for V: some hundreds to thousands of deals. It also keeps the interval wide while two
versions have seldom differed, when their scatter so far says little."""


class Sequence:
    def __init__(self, rho: float = RHO) -> None:
        self._rho = rho
        self.count = 0
        self._sum = self._squares = 0.0

    def add(self, values: Floats) -> None:
        self.count += len(values)
        self._sum += float(values.sum())
        self._squares += float((values * values).sum())

    @property
    def mean(self) -> float:
        return self._sum / max(1, self.count)

    @property
    def scatter(self) -> float:
        """The sum of squares about the mean."""
        return max(0.0, self._squares - self._sum * self.mean)

    def radius(self) -> float:
        """Infinite while there are too few values to rule anything out."""
        if not self.count:
            return math.inf
        radius = 0.0
        # V grows with the distance from the mean, so this climbs to the nearest mean that is ruled out.
        while radius < 2:
            spread = self.scatter + self.count * radius**2 + self._rho
            radius, last = math.sqrt(spread * math.log(spread / self._rho / ALPHA**2)) / self.count, radius
            if radius - last < 1e-12:
                return radius
        return math.inf


def verdict(low: float, high: float, margin: float) -> str:
    """A difference that is certain is reported even if it is smaller than the margin."""
    if low > 0:
        return "better"
    if high < 0:
        return "worse"
    return "equal" if -margin < low and high < margin else "undecided"
