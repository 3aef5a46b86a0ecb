"""A smooth surface through the scores of all trials: the mean of a Gaussian process.

CMA-ES uses only the order within each generation. This also uses the margins, and what earlier generations found.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crazy8_arena.ratings.types import Floats

# The distances over which a score may change, for one parameter; and how far the usual one is believed.
_REACHES, _USUAL_REACH, _DOUBT = (0.12, 0.18, 0.25, 0.35, 0.5), 0.3, 0.5
_STEPS, _TRIES = (0.2, 0.1, 0.1, 0.05, 0.05, 0.02, 0.02, 0.01), 60
_LEAST_NOISE = 1e-6


class Generation(NamedTuple):
    places: Floats
    """Trials x parameters."""
    scores: Floats
    own_noise: float
    """The variance of one trial's score, apart from the luck of the deals that all the trials share."""
    shared_noise: float

    @staticmethod
    def of(places: Floats, scores: Floats) -> Generation:
        """`scores` are trials x deals."""
        by_deal, deals = scores.mean(axis=0), scores.shape[1]
        if deals == 1:
            return Generation(places, scores[:, 0], float(scores.var()), float(scores.var()))
        own = float((scores - by_deal).var(axis=1, ddof=1).mean())
        return Generation(places, scores.mean(axis=1), own / deals, float(by_deal.var(ddof=1)) / deals)


class Surface:
    def __init__(self, generations: Sequence[Generation]) -> None:
        self._places = np.concatenate([each.places for each in generations])
        scores = np.concatenate([each.scores for each in generations])
        scores -= scores.mean()
        own = max(_LEAST_NOISE, float(np.mean([each.own_noise for each in generations])))
        shared = float(np.mean([each.shared_noise for each in generations]))
        together = np.kron(np.eye(len(generations)), np.ones((len(generations[0].scores),) * 2))
        noise = own * np.eye(len(scores)) + shared * together
        height = max(4 * (float(scores.var()) - own), own / 2)

        def fit(reach: float) -> tuple[float, float, Floats]:
            covariance = height * self._nearness(self._places, reach) + noise
            weights = np.linalg.solve(covariance, scores)
            surprise = scores @ weights + np.linalg.slogdet(covariance)[1]
            return surprise + (math.log(reach / _USUAL_REACH) / _DOUBT) ** 2, reach, weights

        _, self._reach, self._weights = min(map(fit, _REACHES))

    def peak(self, start: Floats, rng: np.random.RandomState) -> Floats:
        """The one that is found by climbing from `start`."""
        best = start
        for step in _STEPS:
            tries = np.vstack([best, np.clip(best + step * rng.randn(_TRIES, len(best)), 0, 1)])
            best = tries[np.argmax(self._nearness(tries, self._reach) @ self._weights)]
        return best

    def _nearness(self, places: Floats, reach: float) -> Floats:
        """To each trial."""
        squares = sum((new[:, None] - tried) ** 2 for new, tried in zip(places.T, self._places.T, strict=True))
        nearness: Floats = np.exp(-squares / (2 * reach**2 * places.shape[1]))
        return nearness
