"""What goes into a rating and what comes out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Interval = tuple[float, float]


class RatingError(Exception):
    """The fit did not converge."""


@dataclass(frozen=True, slots=True)
class Block:
    """The games of one seating on consecutive deals."""

    variant: str
    seating: tuple[int, ...]
    """The bot in each seat, as an index into the names."""
    deal_set: int
    """Deals of different sets (tournaments) are unrelated, even if their numbers are equal."""
    first_deal: int
    places: NDArray[np.uint8]
    """Games x seats; 1 is first and ties run 1, 2, 2, 4. Row `i` is deal `first_deal + i`."""
    faults: tuple[int, ...]
    """The number of these games in which each seat faulted."""


@dataclass(frozen=True, slots=True)
class Margin:
    """A bot's mu less the baseline's."""

    lead: float
    interval: Interval | None
    growth: float
    """How many times the deals would show a lead of this size, four times in five. Infinite for no lead."""


@dataclass(frozen=True, slots=True)
class Row:
    """One bot's line in a table. Intervals are 95%, and None under `MIN_DEALS` deals."""

    bot: int
    rank: int
    mu: float
    sigma: float
    provisional: bool
    """Fewer than `MIN_GAMES` games: listed last, and without a rank interval."""
    games: int
    wins: int
    """First places, shared or not, with at least one seat behind."""
    faults: int
    win_rate: float
    mu_interval: Interval | None
    win_rate_interval: Interval | None
    rank_interval: tuple[int, int] | None
    margin: Margin | None = None
    """If a baseline was named, and both it and this bot have played."""


@dataclass(frozen=True, slots=True)
class Duel:
    """How `bot` placed against `opponent` in the games that both played."""

    bot: int
    opponent: int
    games: int
    ahead: int
    tied: int
    behind: int
    score: float
    """(ahead + tied / 2) / games."""
    interval: Interval | None


@dataclass(frozen=True, slots=True)
class Ranking:
    """Ratings over one or more divisions. `games` and `deals` include those of unranked bots."""

    rows: tuple[Row, ...]
    """Best first, provisional last."""
    head_to_head: tuple[Duel, ...]
    """Both directions of every pair that met, in the order of the rows."""
    games: int
    deals: int


@dataclass(frozen=True, slots=True)
class Rankings:
    """A table for each division (a variant at one table size), and for the means over divisions."""

    overall: Ranking
    divisions: dict[tuple[str, int], Ranking]
    by_variant: dict[str, Ranking]
    by_players: dict[int, Ranking]
