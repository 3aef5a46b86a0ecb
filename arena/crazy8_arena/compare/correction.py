"""How much of a result was luck, by weights learnt from earlier deals only."""

from __future__ import annotations

import numpy as np

from crazy8_arena.compare.luck import MEASURES
from crazy8_arena.ratings.linalg import solve
from crazy8_arena.ratings.types import Floats

_RIDGE = 2.0
_BENEFIT_OF_THE_DOUBT = 0.1


class Correction:
    """For one variant and table size. It changes only in `refit`, which is for between stages: weights that had
    seen a deal's own result would bias it.
    """

    def __init__(self) -> None:
        self._gram = _RIDGE * np.eye(MEASURES)
        self._moments = np.zeros(MEASURES)
        self._weights = np.zeros(MEASURES)
        self._agreement = self._size = _BENEFIT_OF_THE_DOUBT
        self.trust = 0.0
        """From 0 to 1: the share of its forecasts that would have served best so far."""

    def forecast(self, measures: Floats) -> Floats:
        """Each game's luck, as a chance of winning."""
        luck: Floats = np.einsum("gm,m->g", measures, self._weights)
        return luck

    def study(self, measures: Floats, results: Floats) -> None:
        self._gram += np.einsum("gm,gn->mn", measures, measures)
        self._moments += np.einsum("gm,g->m", measures, results - results.mean())

    def refit(self, forecasts: Floats, differences: Floats) -> None:
        """Both are by deal, for the stage just played."""
        self._agreement += float((forecasts * (differences - differences.mean())).sum())
        self._size += float((forecasts * forecasts).sum())
        self.trust = min(1.0, max(0.0, self._agreement / self._size))
        self._weights = solve(self._gram, self._moments)
