"""CMA-ES, from the library `cmaes`. benchmarks/optimisers.py is the trial that chose it."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Mapping, Sequence

import numpy as np
from cmaes import CMA

from crazy8_arena.ratings.types import Floats
from crazy8_arena.tune.ranges import Range
from crazy8_arena.tune.surface import Generation, Surface

_FIRST_SPREAD = 0.4
_SHARE_AVERAGED = 0.4
_GENERATIONS_FITTED = 40


class Search:
    """It learns only from the values that were played. So it can go on from stored games, even if another machine
    or another version of the library would have asked for other values.
    """

    def __init__(self, ranges: Sequence[Range], trials: int, seed: str) -> None:
        self._ranges, self._trials = ranges, trials
        self._seed = int.from_bytes(hashlib.sha256(f"search {seed}".encode()).digest()[:4])
        self._centres = [np.array([each.place(each.start) for each in ranges])]
        self._strategy = CMA(self._centres[0].copy(), _FIRST_SPREAD, seed=self._seed, population_size=trials)
        self._generations: list[Generation] = []

    def ask(self) -> list[dict[str, float]]:
        """The values of the next generation's trials. A draw past the end of a range plays at that end."""
        return [self._values(self._strategy.ask()) for _ in range(self._trials)]

    def tell(self, played: Sequence[Mapping[str, float]], scores: Floats) -> None:
        """`scores` are trials x deals, and higher is better."""
        places = np.array([[each.place(values[each.name]) for each in self._ranges] for values in played])
        self._strategy.tell(list(zip(places, -scores.mean(axis=1), strict=True)))
        self._centres.append(self._strategy.mean.copy())
        self._generations = [*self._generations, Generation.of(places, scores)][-_GENERATIONS_FITTED:]

    def so_far(self) -> dict[str, float]:
        return self._values(self._centre())

    def best(self) -> dict[str, float]:
        """Never the best trial, which is mostly the luckiest.

        The centre lags behind the best values, and the surface's peak chases noise. Halfway is better than either.
        """
        centre = self._centre()
        peak = Surface(self._generations).peak(centre, np.random.RandomState(self._seed))
        return self._values((centre + peak) / 2)

    def _centre(self) -> Floats:
        """Over the later generations, since each one's is noisy."""
        count = max(1, math.ceil(_SHARE_AVERAGED * (len(self._centres) - 1)))
        centre: Floats = np.mean(self._centres[-count:], axis=0)
        return centre

    def _values(self, places: Floats) -> dict[str, float]:
        return {each.name: each.value(float(place)) for each, place in zip(self._ranges, places, strict=True)}
