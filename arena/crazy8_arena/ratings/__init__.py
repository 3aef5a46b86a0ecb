"""TrueSkill ratings that do not depend on the order of games, with intervals from whole deals.

Pure computation: `rate` turns blocks of `Block` into `Rankings`. docs/ratings.md explains the method.
"""

from .message import as_message
from .model import MIN_DEALS, MIN_GAMES
from .rankings import rate
from .types import Block, Duel, Margin, Ranking, Rankings, RatingError, Row

__all__ = [
    "MIN_DEALS",
    "MIN_GAMES",
    "Block",
    "Duel",
    "Margin",
    "Ranking",
    "Rankings",
    "RatingError",
    "Row",
    "as_message",
    "rate",
]
