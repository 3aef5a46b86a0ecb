"""TrueSkill ratings that do not depend on the order of games, with intervals from whole deals.

Pure computation: `rate` turns blocks of `Results` into `Standings`. docs/ratings.md explains the method.
"""

from .model import MIN_DEALS, MIN_GAMES
from .standings import rate
from .types import Duel, RatingError, Results, Row, Standings, Table

__all__ = ["MIN_DEALS", "MIN_GAMES", "Duel", "RatingError", "Results", "Row", "Standings", "Table", "rate"]
