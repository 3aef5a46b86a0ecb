"""How a division's ratings would vary if its deals were drawn again.

A deal's games together pull on the ratings, and the fit's stiffness turns a pull into a move. So the
scatter of the deals' pulls gives what endless resampling of deals would, without refitting or chance.
"""

import numpy as np

from .fit import Fit, stiffness
from .games import Games
from .linalg import difference_variances, laplacian, product, solve
from .model import LUCK, PRIOR_PRECISION
from .types import Bools, Floats, Ints
from .weights import Weights, unbiasing


def covariance(games: Games, fitted: Fit, wanted: Ints, field: Bools) -> Floats:
    """The covariance of the `wanted` members' ratings, each relative to the mean of the `field`."""
    identity = np.eye(len(games.members))
    response = solve(stiffness(fitted.links), identity)
    scatter, deals = _scatter(games, fitted.gradient)
    # The prior's term keeps groups that never met as far in doubt as they were before any game.
    noise = scatter + laplacian(_surprises(fitted, response, deals)) + PRIOR_PRECISION * identity
    relative = response[wanted] - response[field].mean(axis=0)
    return product(product(relative, noise), relative.T)


def _scatter(games: Games, gradient: Floats) -> tuple[Floats, Floats]:
    """The covariance of the total pull on the bots, and the effective number of deals that each played."""
    size = len(games.members)
    squares, total, weights = np.zeros((size, size)), np.zeros(size), np.zeros((2, size))
    for deal, outcome in games.whole_deals():
        bots = games.outcomes.bots[:, outcome].astype(np.intp)
        # Unless all tables share their deals, only a few of the bots appear in any run of them.
        seen = np.bincount(bots.ravel(), minlength=size) > 0
        present = np.flatnonzero(seen)
        shape = len(present), int(deal[-1]) + 1
        cell = ((seen.cumsum() - 1)[bots] * shape[1] + deal).ravel()
        pulls = np.bincount(cell, gradient[:, outcome].ravel(), shape[0] * shape[1]).reshape(shape)
        squares[np.ix_(present, present)] += np.einsum("id,jd->ij", pulls, pulls)
        total[present] += pulls.sum(axis=1)
        weight = np.bincount(cell, minlength=pulls.size).reshape(shape).astype(np.float64) ** 2
        weights[:, present] += weight.sum(axis=1), (weight * weight).sum(axis=1)
    deals = Weights(*weights).effective_deals
    scale = np.sqrt(unbiasing(deals))
    centred = squares - np.outer(total, total) / (games.deal[-1] + 1)
    return centred * np.outer(scale, scale), deals


def _surprises(fitted: Fit, response: Floats, deals: Floats) -> Floats:
    """Extra variance for each pair's pull: that of one more deal going against the record.

    Resampling sees no doubt in a clean sweep, in two bots that have so far played alike, or in a single
    deal that joins two groups. The allowance counts as far as a pair's own games decide its difference,
    and never exceeds the variance that the model expects of those games.
    """
    lead_squared = (fitted.mu[:, None] - fitted.mu) ** 2 / (2 * LUCK)
    surprise = (2 + lead_squared) / (2 * LUCK)
    share = np.minimum(1, surprise * difference_variances(response))
    single = deals < 1.5
    share[single, :] = share[:, single] = 1
    extra: Floats = fitted.links * share
    return extra
