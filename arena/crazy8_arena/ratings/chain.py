"""TrueSkill's factor graph for one game, for many games at once.

A game is a chain: the seats' performances in finishing order, and between neighbours a gap that was
either positive or a tie. Arrays are seats x games or gaps x games.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .model import LUCK
from .truncation import evidence
from .types import Bools, Floats


class Gaussians(NamedTuple):
    """Gaussians in natural form, in which multiplying two is adding their fields."""

    precision: Floats
    weighted: Floats
    """Precision x mean."""

    @classmethod
    def flat(cls, rows: int, columns: int) -> "Gaussians":
        return cls(np.zeros((rows, columns)), np.zeros((rows, columns)))


class Chain:
    """Messages between the performances of seats whose skills are believed to be N(mean, variance)."""

    def __init__(self, mean: Floats, variance: Floats | float, gaps: Gaussians) -> None:
        precision = np.broadcast_to(1 / (variance + LUCK), mean.shape)
        self._mean = mean
        self._gaps = gaps
        self._own = Gaussians(precision, precision * mean)
        # Each performance as believed from its own skill and the seats above it, or below it.
        self._above = Gaussians(precision.copy(), self._own.weighted.copy())
        self._below = Gaussians(precision.copy(), self._own.weighted.copy())
        for gap in reversed(range(len(mean) - 1)):
            self._send_up(gap)

    def refine(self, tied: Bools, rate: float = 1.0) -> None:
        """Sweep down and up, moving each gap's evidence, in place, by `rate` of the way to its update."""
        gaps = range(len(tied))
        for gap in gaps:
            self._update(gap, tied[gap], rate)
            self._send_down(gap)
        self._send_up(gaps[-1])
        for gap in reversed(gaps[:-1]):
            self._update(gap, tied[gap], rate)
            self._send_up(gap)
        self.propagate()

    def propagate(self) -> None:
        """Bring every seat up to date with the gaps' evidence as it stands."""
        for gap in range(len(self._mean) - 1):
            self._send_down(gap)

    def skill_precision(self) -> Floats:
        """The precision that the game adds to each seat's skill."""
        heard = self._above.precision + self._below.precision - 2 * self._own.precision
        return heard / (1 + LUCK * heard)

    def gradient(self) -> Floats:
        """The slope of the game's log-likelihood in each seat's mean skill."""
        weighted = self._above.weighted + self._below.weighted - self._own.weighted
        return (weighted / self._precision() - self._mean) * self._own.precision

    def couplings(self) -> Iterator[tuple[int, int, Floats]]:
        """For each pair of seats, the log-likelihood's mixed second derivative: how firmly it links them."""
        own = self._own.precision
        carried = self._gaps.precision / (self._gaps.precision + self._above.precision[:-1])
        precision = self._precision()
        for lower in range(1, len(own)):
            covariance = own[lower] / precision[lower]
            for upper in reversed(range(lower)):
                covariance = covariance * carried[upper]
                yield upper, lower, covariance * own[upper]

    def _precision(self) -> Floats:
        return self._above.precision + self._below.precision - self._own.precision

    def _update(self, gap: int, tied: Bools, rate: float) -> None:
        upper, lower = 1 / self._above.precision[gap], 1 / self._below.precision[gap + 1]
        mean = self._above.weighted[gap] * upper - self._below.weighted[gap + 1] * lower
        for held, new in zip(self._gaps, evidence(mean, upper + lower, tied), strict=True):
            held[gap] += rate * (new - held[gap])

    def _send_down(self, gap: int) -> None:
        self._send(self._above, gap, gap + 1, self._gaps.precision[gap], -self._gaps.weighted[gap])

    def _send_up(self, gap: int) -> None:
        self._send(self._below, gap + 1, gap, self._gaps.precision[gap], self._gaps.weighted[gap])

    def _send(self, side: Gaussians, source: int, target: int, precision: Floats, weighted: Floats) -> None:
        total = side.precision[source] + precision
        kept, passed = side.precision[source] / total, precision / total
        side.precision[target] = self._own.precision[target] + kept * precision
        side.weighted[target] = self._own.weighted[target] + passed * side.weighted[source] + kept * weighted
