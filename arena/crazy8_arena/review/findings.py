"""What a review finds. These are the fields of `arena review --format json`."""

from __future__ import annotations

from dataclasses import dataclass

Interval = tuple[float, float]


@dataclass(frozen=True)
class Spot:
    """How the bot fared in one variant and table size, or against one opponent."""

    name: str
    games: int
    score: float
    """The share of its rivals that it finished ahead of, with a tie as half."""
    interval: Interval | None
    worse: bool
    """Whether it surely scores less here than in the rest."""


@dataclass(frozen=True)
class LostDeal:
    variant: str
    players: int
    deal: int
    opponents: tuple[str, ...]
    games: tuple[str, ...]


@dataclass(frozen=True)
class Example:
    game: str
    move: int
    seat: int
    hand: tuple[str, ...]
    top: str
    played: str
    suggested: str
    cost: float
    """In points of the chance to win that game."""
    interval: Interval


@dataclass(frozen=True)
class Finding:
    """All the disagreements of one kind."""

    kind: str
    description: str
    count: int
    cost: float
    """In points of win rate: the games in a hundred that these choices lose."""
    interval: Interval | None
    verdict: str
    """`costly` or `gains` if the interval lies to one side of 0, and else `undecided`."""
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class Choices:
    reference: str
    games: int
    """Those that were examined."""
    choices: int
    disagreements: int
    cost: float
    interval: Interval | None
    kinds: tuple[Finding, ...]
    """The `costly` first, and each verdict in order of cost."""


@dataclass(frozen=True)
class Review:
    tournament: str
    bot: str
    version: int
    games: int
    wins: int
    faults: int
    variants: tuple[Spot, ...]
    """Worst first, as are `opponents`."""
    opponents: tuple[Spot, ...]
    deals: int
    """Those that it played from every seat."""
    deals_won: int
    lost_deals: tuple[LostDeal, ...]
    choices: Choices | None
    """`None` if the moves have been pruned."""
