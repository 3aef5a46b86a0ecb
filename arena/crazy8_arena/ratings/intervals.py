"""95% intervals for ratings, rates and ranks. `deals` are effective deals."""

from statistics import NormalDist

import numpy as np

from .linalg import difference_variances
from .tally import Tally
from .types import Floats, Ints

_MISS = 0.05
# With fewer deals, much of the variance is the allowance for a surprise, which is not itself in doubt.
_LEAST_FREEDOM = 2


def mu_bounds(mu: Floats, covariance: Floats, deals: Floats) -> tuple[Floats, Floats]:
    reach = student(_MISS, deals) * np.sqrt(np.diag(covariance))
    return mu - reach, mu + reach


def lead_reach(covariance: Floats, deals: Floats, baseline: int) -> Floats:
    """How far the interval of each bot's lead over the baseline reaches: one of `rank_bounds`' comparisons, alone."""
    error: Floats = np.sqrt(difference_variances(covariance)[baseline])
    return student(_MISS, np.minimum(deals, deals[baseline])) * error


def rate_bounds(tally: Tally) -> tuple[Floats, Floats]:
    """Wilson's interval, for as many independent games as would vary as much as these deals do."""
    games = np.maximum(tally.games, 1)
    rate = tally.points / games
    # One imagined deal, won or lost twice over, keeps a record with no scatter from looking certain.
    independent = games * (games * rate * (1 - rate) + 0.5) / (tally.variance + 1)
    slack = student(_MISS, tally.effective_deals) ** 2 / independent
    centre = (rate + slack / 2) / (1 + slack)
    reach = np.sqrt(slack * rate * (1 - rate) + slack**2 / 4) / (1 + slack)
    return np.clip(centre - reach, 0, rate), np.clip(centre + reach, rate, 1)


def rank_bounds(mu: Floats, covariance: Floats, deals: Floats) -> tuple[Ints, Ints]:
    """Each bot's best and worst rank: it is below those shown to be better and above those shown worse.

    A bot is compared with all others, so Holm's procedure shares the 5% among those comparisons.
    """
    size = len(mu)
    lead = mu[:, None] - mu
    evidence = np.abs(lead) / np.sqrt(np.maximum(difference_variances(covariance), 1e-300))
    np.fill_diagonal(evidence, -1)
    rivals = np.argsort(-evidence, axis=1, kind="stable")[:, : size - 1]
    misses = _MISS / np.arange(size - 1, 0, -1)
    bot = np.arange(size)[:, None]
    passed = evidence[bot, rivals] > student(misses, np.minimum(deals[bot], deals[rivals]))
    shown = np.logical_and.accumulate(passed, axis=1)
    ahead = lead[bot, rivals] > 0
    return 1 + (shown & ~ahead).sum(axis=1), size - (shown & ahead).sum(axis=1)


def student(miss: Floats | float, deals: Floats) -> Floats:
    """The standard errors that an interval must reach on each side: Student's t, with one deal used up by the mean.

    This is the first term of Hill's expansion about the normal quantile, which holds in far tails and for few deals.
    """
    z = np.vectorize(NormalDist().inv_cdf, otypes=[float])(1 - miss / 2)
    freedom = np.maximum(deals - 1, _LEAST_FREEDOM)
    shifted = freedom - 0.5
    root = z / (1 + (z**2 + 3) / (48 * shifted**2))
    t: Floats = np.sqrt(freedom * np.expm1(root**2 / shifted))
    return t
