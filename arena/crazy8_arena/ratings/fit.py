"""Fit TrueSkill to all of a division's games at once, by expectation propagation over distinct outcomes.

At the fixed point, taking one game out of the ratings and rating it again with `trueskill.rate` gives
the same ratings back. Each pass does that for every outcome, then moves all means together by one
linear solve. Bot-by-bot updates alone would crawl along a chain of versions or between two groups.
"""

from dataclasses import dataclass

import numpy as np

from .chain import Chain, Gaussians
from .games import Outcomes
from .linalg import laplacian, solve
from .model import PRIOR_MU, PRIOR_PRECISION
from .types import Floats, Ints, RatingError

MAX_PASSES = 500
_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Fit:
    mu: Floats
    sigma: Floats
    links: Floats
    """Bots x bots: the precision with which the games between two bots measure their difference."""
    gradient: Floats
    """Seats x outcomes: how hard one such game pulls on each bot's `mu`."""


def stiffness(links: Floats) -> Floats:
    """The joint precision of all skills: solving with it turns pulls on the ratings into moves."""
    return laplacian(links) + PRIOR_PRECISION * np.eye(len(links))


def fit(outcomes: Outcomes, size: int) -> Fit:
    """Rate bots 0 to `size - 1`, or raise RatingError."""
    state = _State(outcomes, size)
    rate, previous = 1.0, np.zeros(2 * size)
    for _ in range(MAX_PASSES):
        step = state.advance(rate)
        change = np.abs(step).max()
        if change < _TOLERANCE * rate:
            return state.finish()
        if not np.isfinite(change):
            break
        # Full steps are fastest, but lopsided records can make them swing to and fro.
        swinging = (step * previous).sum() < -0.5 * (previous * previous).sum()
        rate = rate / 2 if swinging else min(1.0, rate * 1.1)
        previous = step
    raise RatingError(f"the ratings of {size} bots over {outcomes.count.sum()} games did not converge")


class _State:
    """Beliefs about the skills, measured from the prior mean, and the messages of one game per outcome."""

    def __init__(self, outcomes: Outcomes, size: int) -> None:
        seats, count = outcomes.bots.shape
        self._outcomes = outcomes
        self._size = size
        self._mean = np.zeros(size)
        self._precision = np.full(size, PRIOR_PRECISION)
        self._links = np.zeros((size, size))
        self._gaps = Gaussians.flat(seats - 1, count)
        self._added_precision = np.zeros((seats, count))

    def advance(self, rate: float) -> Floats:
        """Make one pass, and return the changes of all means and standard deviations."""
        size = self._size
        precision = np.full(size, PRIOR_PRECISION)
        pull = -PRIOR_PRECISION * self._mean
        links = np.zeros(size * size)
        for chunk in self._outcomes.chunks():
            bots, count = self._outcomes.bots[:, chunk].astype(np.intp), self._outcomes.count[chunk]
            self._rate_again(chunk, bots, rate)
            chain = self._at_means(chunk, bots)
            precision += np.bincount(bots.ravel(), (self._added_precision[:, chunk] * count).ravel(), size)
            pull += np.bincount(bots.ravel(), (chain.gradient() * count).ravel(), size)
            for upper, lower, coupling in chain.couplings():
                np.add.at(links, bots[upper] * size + bots[lower], coupling * count)
        self._links = links.reshape(size, size) + links.reshape(size, size).T
        step = solve(stiffness(self._links), pull)
        narrowing = precision**-0.5 - self._precision**-0.5
        self._mean, self._precision = self._mean + step, precision
        return np.concatenate([step, narrowing])

    def finish(self) -> Fit:
        gradient = self._added_precision  # No longer needed, and large when most outcomes are distinct.
        for chunk in self._outcomes.chunks():
            gradient[:, chunk] = self._at_means(chunk, self._outcomes.bots[:, chunk]).gradient()
        return Fit(PRIOR_MU + self._mean, self._precision**-0.5, self._links, gradient)

    def _rate_again(self, chunk: slice, bots: Ints, rate: float) -> None:
        """Divide one game of each outcome out of the beliefs, and update its messages from what is left."""
        variance = 1 / (self._precision[bots] - self._added_precision[:, chunk])
        mean = self._mean[bots] - variance * self._at_means(chunk, bots).gradient()
        chain = Chain(mean, variance, self._gaps_of(chunk))
        chain.refine(self._outcomes.tied[:, chunk], rate)
        self._added_precision[:, chunk] = chain.skill_precision()

    def _at_means(self, chunk: slice, bots: Ints) -> Chain:
        chain = Chain(self._mean[bots], 0.0, self._gaps_of(chunk))
        chain.propagate()
        return chain

    def _gaps_of(self, chunk: slice) -> Gaussians:
        return Gaussians(self._gaps.precision[:, chunk], self._gaps.weighted[:, chunk])
