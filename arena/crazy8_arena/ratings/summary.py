"""Reduce a division to what tables need of it, in a form that adds up over divisions."""

from dataclasses import dataclass

import numpy as np

from .covariance import covariance
from .fit import fit
from .games import Games
from .model import MIN_GAMES
from .tally import Tally, tally
from .types import Bools, Floats, Ints
from .weights import Weights


@dataclass(frozen=True)
class Summary:
    """Sums over one or more divisions, with an entry for each ranked bot."""

    divisions: Floats
    """The number of divisions in which each bot played."""
    mu: Floats
    sigma_squared: Floats
    covariance: Floats
    weights: Weights
    """Divisions count alike in `mu`, so the deals of a division that has few weigh more."""
    faults: Floats
    wins: Tally
    duels: Tally
    games: int
    deals: int

    @classmethod
    def empty(cls, rows: int) -> "Summary":
        divisions, mu, sigma_squared, faults = np.zeros((4, rows))
        square, weights = np.zeros((rows, rows)), Weights.even(np.zeros(rows))
        wins, duels = Tally.empty(rows), Tally.empty(rows, rows)
        return cls(divisions, mu, sigma_squared, square, weights, faults, wins, duels, 0, 0)

    def __add__(self, other: "Summary") -> "Summary":
        return Summary(
            self.divisions + other.divisions,
            self.mu + other.mu,
            self.sigma_squared + other.sigma_squared,
            self.covariance + other.covariance,
            self.weights + other.weights,
            self.faults + other.faults,
            self.wins + other.wins,
            self.duels + other.duels,
            self.games + other.games,
            self.deals + other.deals,
        )


def summarise(games: Games, ranked: list[int]) -> Summary:
    """Fit a division, and keep what concerns the `ranked` bots, in their order."""
    rows = len(ranked)
    row_of = {bot: row for row, bot in enumerate(ranked)}
    row = np.array([row_of.get(bot, rows) for bot in games.members.tolist()])
    wanted = np.flatnonzero(row < rows)
    wins, duels = tally(games, row, rows)
    fitted = fit(games.outcomes, len(row))

    divisions, mu, sigma_squared, faults = columns = np.zeros((4, rows))
    columns[:, row[wanted]] = np.array([np.ones(len(row)), fitted.mu, fitted.sigma**2, games.faults])[:, wanted]
    spread = np.zeros((rows, rows))
    spread[np.ix_(row[wanted], row[wanted])] = covariance(games, fitted, wanted, _field(row, wins))
    weights, deals = Weights.even(wins.effective_deals), int(games.deal[-1]) + 1
    return Summary(divisions, mu, sigma_squared, spread, weights, faults, wins, duels, len(games.deal), deals)


def _field(row: Ints, wins: Tally) -> Bools:
    """The members whose mean rating the intervals hold still.

    Games measure only differences. Counting retired or barely rated bots in the mean would widen every
    interval with a doubt that has no bearing on the order of the table.
    """
    played = np.append(wins.games, 0)[row]
    for field in (played >= MIN_GAMES, played > 0):
        if field.sum() >= 2:
            return field
    return np.ones(len(row), np.bool_)
