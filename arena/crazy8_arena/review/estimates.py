"""Means with intervals that come from whole deals, since the games of one deal are not independent."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from crazy8_arena.ratings import MIN_DEALS
from crazy8_arena.ratings.intervals import student
from crazy8_arena.ratings.types import Floats
from crazy8_arena.review.findings import Interval

_MISS = 0.05


class Mean(NamedTuple):
    value: float
    errors: Floats
    """What each deal adds to the error."""
    deals: int

    def minus(self, other: Mean) -> Mean:
        return Mean(self.value - other.value, self.errors - other.errors, min(self.deals, other.deals))

    def interval(self, claims: int = 1, surprise: float = 0.0) -> Interval | None:
        """With 95% confidence, the intervals of that many `claims` all hold. `None` with too few deals.

        `surprise` is the error of one more, imagined deal, which keeps a record with no scatter from looking certain.
        """
        if self.deals < MIN_DEALS:
            return None
        error = math.sqrt(float(self.errors @ self.errors) * self.deals / (self.deals - 1) + surprise**2)
        reach = float(student(_MISS / claims, np.array([self.deals]))[0]) * error
        return self.value - reach, self.value + reach


def mean(totals: Floats, counts: Floats) -> Mean:
    """For each deal: the sum of its values, and how many they are."""
    count = max(1.0, float(counts.sum()))
    value = float(totals.sum()) / count
    return Mean(value, (totals - value * counts) / count, int(np.count_nonzero(counts)))
