"""95% intervals for ratings, rates and ranks."""

import numpy as np

from .linalg import difference_variances
from .model import TRUESKILL
from .tally import Tally
from .types import Floats, Ints

_MISS = 0.05


def mu_bounds(mu: Floats, covariance: Floats, deals: Floats) -> tuple[Floats, Floats]:
    reach = _student(_normal(_MISS), deals) * np.sqrt(np.diag(covariance))
    return mu - reach, mu + reach


def rate_bounds(tally: Tally) -> tuple[Floats, Floats]:
    """Wilson's interval, for as many independent games as would vary as much as these deals do."""
    games = np.maximum(tally.games, 1)
    rate = tally.points / games
    # One imagined deal, won or lost twice over, keeps a record with no scatter from looking certain.
    independent = games * (games * rate * (1 - rate) + 0.5) / (tally.variance + 1)
    slack = _student(_normal(_MISS), tally.deals) ** 2 / independent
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
    hurdles = np.array([_normal(_MISS / left) for left in range(size - 1, 0, -1)])
    bot = np.arange(size)[:, None]
    passed = evidence[bot, rivals] > _student(hurdles, np.minimum(deals[bot], deals[rivals]))
    shown = np.logical_and.accumulate(passed, axis=1)
    ahead = lead[bot, rivals] > 0
    return 1 + (shown & ~ahead).sum(axis=1), size - (shown & ahead).sum(axis=1)


def _normal(miss: float) -> float:
    return float(TRUESKILL.ppf(1 - miss / 2))


def _student(z: Floats | float, deals: Floats) -> Floats:
    """The quantile of Student's t that matches the normal quantile `z`, by its series in 1 / freedom."""
    freedom = np.maximum(deals - 1, 1)
    t: Floats = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return t
