"""Count wins and head-to-head results, and how much they vary from deal to deal."""

from dataclasses import dataclass, replace

import numpy as np

from .games import Games
from .types import Bools, Floats, Ints
from .weights import Weights, unbiasing


@dataclass(frozen=True)
class Tally:
    """Results by bot or by pair of bots. Tallies of different divisions add up, as their deals are unrelated."""

    games: Floats
    won: Floats
    tied: Floats
    deals: Floats
    effective_deals: Floats
    variance: Floats
    """Of the points (one for a win, half for a tie), were whole deals drawn again."""

    @classmethod
    def empty(cls, *shape: int) -> "Tally":
        return cls(*np.zeros((6, *shape)))

    @property
    def points(self) -> Floats:
        return self.won + self.tied / 2

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.games + other.games,
            self.won + other.won,
            self.tied + other.tied,
            self.deals + other.deals,
            self.effective_deals + other.effective_deals,
            self.variance + other.variance,
        )


def winners(places: Ints) -> Bools:
    """The SDK's `wins`, for games x seats."""
    won: Bools = (places == 1) & (places > 1).any(axis=1, keepdims=True)
    return won


def tally(games: Games, row: Ints, rows: int) -> tuple[Tally, Tally]:
    """Wins by row and duels by pair of rows. `row` holds each member's row, or `rows` if it has none."""
    size = rows + 1
    wins, duels = _Counter(size), _Counter(size * size)
    upper, lower = np.triu_indices(len(games.outcomes.bots), 1)
    for deal, outcome in games.whole_deals():
        bots = row[games.outcomes.bots[:, outcome]]
        level = np.zeros_like(bots)
        level[1:] = (~games.outcomes.tied[:, outcome]).cumsum(axis=0)
        wins.add(deal, bots, 2 * winners(level.T + 1).T)
        # A pair is counted once, from the side of its lower-numbered row.
        first, second = bots[upper], bots[lower]
        halves = 1 + np.sign(second - first) * (level[upper] != level[lower])
        duels.add(deal, np.minimum(first, second) * size + np.maximum(first, second), halves)
    one_way = duels.totals().reshape(-1, size, size)[:, :rows, :rows]
    other_way = Tally(*one_way.transpose(0, 2, 1))
    lost = other_way.games - other_way.won - other_way.tied
    return Tally(*wins.totals()[:, :rows]), Tally(*one_way) + replace(other_way, won=lost)


class _Counter:
    """Sums over deals for numbered subjects (bots or pairs). All are exact: whole numbers or quarters."""

    def __init__(self, subjects: int) -> None:
        self._subjects = subjects
        self._sums = np.zeros((8, subjects))

    def add(self, deal: Ints, subject: Ints, halves: Ints) -> None:
        """Count whole deals, in each game of which a subject scored 0, 1 or 2 half points."""
        keys = np.sort((deal * self._subjects + subject) << 2 | halves, axis=None)
        cell = keys >> 2
        starts = np.flatnonzero(np.diff(cell, prepend=-1))
        games = np.diff(starts, append=len(keys)).astype(np.float64)
        won, tied = (np.add.reduceat(keys >> bit & 1, starts).astype(np.float64) for bit in (1, 0))
        points = won + tied / 2
        squares = games * games
        terms = games, won, tied, np.ones_like(games), points * points, points * games, squares, squares * squares
        subjects = cell[starts] % self._subjects
        for total, term in zip(self._sums, terms, strict=True):
            np.add.at(total, subjects, term)

    def totals(self) -> Floats:
        """The fields of a Tally."""
        games, won, tied, deals, points_squared, points_by_games, squares, fourths = self._sums
        effective = Weights(squares, fourths).effective_deals
        rate = (won + tied / 2) / np.maximum(games, 1)
        scatter = np.maximum(points_squared - 2 * rate * points_by_games + rate**2 * squares, 0)
        # A single deal shows no scatter, so its games are taken for coin tosses.
        variance = np.where(deals > 1, scatter * unbiasing(effective), games / 4)
        return np.array([games, won, tied, deals, effective, variance])
