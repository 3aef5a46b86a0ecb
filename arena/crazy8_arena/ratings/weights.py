"""How many deals a result really rests on, when some deals count for more in it than others.

A deal that forty tables shared weighs forty times as much as one that a single table played. Five such deals and
thirty small ones say hardly more about their own spread than the five alone.
"""

from dataclasses import dataclass

import numpy as np

from .types import Floats


@dataclass(frozen=True)
class Weights:
    """Sums over deals of powers of their weights, by bot or by pair of bots."""

    squares: Floats
    fourths: Floats

    @classmethod
    def even(cls, deals: Floats) -> "Weights":
        """Of so many deals that together weigh 1."""
        each = (deals > 0) / np.maximum(deals, 1)
        return cls(each, each**3)

    def __add__(self, other: "Weights") -> "Weights":
        return Weights(self.squares + other.squares, self.fourths + other.fourths)

    @property
    def effective_deals(self) -> Floats:
        """The number of equal deals that would show their spread as well, by Satterthwaite's approximation.

        It takes the cautious view that a deal's variance grows as the square of its weight.
        """
        return self.squares**2 / np.where(self.fourths > 0, self.fourths, 1)


def unbiasing(deals: Floats) -> Floats:
    """The factor for scatter about a fitted mean, which has used up one of so many effective deals."""
    factor: Floats = deals / np.maximum(deals - 1, 1)
    return factor
