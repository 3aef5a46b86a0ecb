"""Turn the sums over some divisions into a table."""

import numpy as np

from .intervals import lead_reach, mu_bounds, rank_bounds, rate_bounds
from .model import MIN_DEALS, MIN_GAMES, PRIOR_MU, PRIOR_SIGMA
from .summary import Summary
from .tally import Tally
from .types import Duel, Floats, Interval, Ints, Margin, Ranking, Row

# Ratings are rounded so that bots with the same record are ordered by name, not by rounding error.
_DECIMALS = 9
# ((1.96 + 0.84) / 1.96)²: with the deals at which an interval just clears 0, it would do so only half the time.
_FOUR_IN_FIVE = 2.04


def tabulate(summary: Summary, bots: list[int], baseline: int | None = None) -> Ranking:
    """`bots` holds the caller's index for each of the summary's entries, which are in order of name."""
    played, divisions = summary.divisions > 0, np.maximum(summary.divisions, 1)
    mu = np.where(played, summary.mu / divisions, PRIOR_MU).round(_DECIMALS)
    sigma = np.where(played, np.sqrt(summary.sigma_squared) / divisions, PRIOR_SIGMA)
    covariance = summary.covariance / np.outer(divisions, divisions)
    wins, effective = summary.wins, summary.weights.effective_deals
    provisional = wins.games < MIN_GAMES
    order = np.lexsort((-mu, provisional, wins.games == 0))

    mu_intervals = _intervals(*mu_bounds(mu, covariance, effective), wins.deals)
    win_rate_intervals = _intervals(*rate_bounds(wins), wins.deals)
    rank_intervals = _rank_intervals(mu, covariance, effective, np.flatnonzero(~provisional))
    margins = {} if baseline is None else _margins(mu, covariance, effective, wins.deals, bots.index(baseline))
    rows = tuple(
        Row(
            bot=bots[i],
            rank=rank,
            mu=float(mu[i]),
            sigma=float(sigma[i]),
            provisional=bool(provisional[i]),
            games=int(wins.games[i]),
            wins=int(wins.won[i]),
            faults=int(summary.faults[i]),
            win_rate=float(wins.won[i] / max(wins.games[i], 1)),
            mu_interval=mu_intervals[i],
            win_rate_interval=win_rate_intervals[i],
            rank_interval=rank_intervals.get(i) if wins.deals[i] >= MIN_DEALS else None,
            margin=margins.get(i),
        )
        for rank, i in enumerate(order.tolist(), start=1)
    )
    return Ranking(rows, _head_to_head(summary.duels, order, bots), summary.games, summary.deals)


def _intervals(low: Floats, high: Floats, deals: Floats) -> list[Interval | None]:
    entries = zip(low.tolist(), high.tolist(), deals.tolist(), strict=True)
    return [(start, end) if count >= MIN_DEALS else None for start, end, count in entries]


def _rank_intervals(mu: Floats, covariance: Floats, deals: Floats, rated: Ints) -> dict[int, tuple[int, int]]:
    best, worst = rank_bounds(mu[rated], covariance[np.ix_(rated, rated)], deals[rated])
    return {i: (low, high) for i, low, high in zip(rated.tolist(), best.tolist(), worst.tolist(), strict=True)}


def _margins(mu: Floats, covariance: Floats, effective: Floats, deals: Floats, baseline: int) -> dict[int, Margin]:
    lead, reach = mu - mu[baseline], lead_reach(covariance, effective, baseline)
    fewest = np.minimum(deals, deals[baseline])
    intervals = _intervals(lead - reach, lead + reach, fewest)
    margins = {}
    for i in np.flatnonzero(fewest).tolist():
        growth = max(_FOUR_IN_FIVE * (reach[i] / lead[i]) ** 2, MIN_DEALS / fewest[i]) if lead[i] else np.inf
        margins[i] = Margin(float(lead[i]), intervals[i], float(growth))
    return margins


def _head_to_head(duels: Tally, order: Ints, bots: list[int]) -> tuple[Duel, ...]:
    first, second = np.nonzero(duels.games[np.ix_(order, order)])
    met = order[first], order[second]
    low, high = rate_bounds(duels)
    intervals = _intervals(low[met], high[met], duels.deals[met])
    counts = np.array([*met, duels.games[met], duels.won[met], duels.tied[met]]).astype(np.int64).T.tolist()
    return tuple(
        Duel(bots[i], bots[j], games, ahead, tied, games - ahead - tied, (ahead + tied / 2) / games, interval)
        for (i, j, games, ahead, tied), interval in zip(counts, intervals, strict=True)
    )
