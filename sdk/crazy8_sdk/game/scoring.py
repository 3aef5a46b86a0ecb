"""Places, wins, and the ways of scoring a game."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal


def places(costs: Sequence[int]) -> tuple[int, ...]:
    """Lowest cost first; equal costs share a place, as in 1, 2, 2, 4."""
    ordered = sorted(costs)
    return tuple([ordered.index(cost) + 1 for cost in costs])


def wins(places: Sequence[int]) -> tuple[bool, ...]:
    """By seat. A win is a first place, shared or not, with at least one seat behind."""
    decided = any(place > 1 for place in places)
    return tuple([decided and place == 1 for place in places])


def round_places(points: Sequence[int], out: int | None) -> tuple[int, ...]:
    """Whoever went out wins alone, even if another hand is worth nothing."""
    return places([-1 if seat == out else left for seat, left in enumerate(points)])


class Scoring:
    """A value of the setting `scoring`. Other code asks about these properties, and never which one it has."""

    several_rounds = True
    first_score = 0
    highest_wins = False
    counts_points = True
    """Otherwise a score is the number of rounds that a player has yet to win."""
    score_sets_hand = False
    """A player's score is the size of their hand and their own wild rank, with the ace as 1."""
    plain_starter = False
    """Any starter stays, and is neither wild nor an action card."""
    ignores: tuple[str, ...] = ()
    """The settings that have no effect."""
    brief = ""
    goal = ""
    """What a scoreboard says of the target."""
    sentences: tuple[str, ...]

    def live_scores(self, target: int) -> range:
        """The game ends when a total leaves this range."""
        return range(target)

    def add_round(self, scores: Sequence[int], points: Sequence[int], out: int | None) -> tuple[int, ...]:
        """The totals after a round that left these points in the hands."""
        return tuple(scores)

    def final_places(self, scores: Sequence[int]) -> tuple[int, ...]:
        return places([-score for score in scores] if self.highest_wins else scores)


class _SingleRound(Scoring):
    several_rounds = False
    ignores = ("target", "round_limit")
    sentences = ("One round is the game: its winner is first, and the rest follow by fewest points in hand.",)


class _WinnerCollects(Scoring):
    highest_wins = True
    brief = "winners collect points to {target}"
    goal = "first to {target}"
    sentences = (
        "The winner of a round scores the points left in the other hands.",
        "The game ends when someone reaches {target}, and the highest total wins.",
    )

    def add_round(self, scores: Sequence[int], points: Sequence[int], out: int | None) -> tuple[int, ...]:
        first = [place == 1 for place in round_places(points, out)]
        prize = sum(left for left, winner in zip(points, first, strict=True) if not winner) // sum(first)
        return tuple(score + prize * winner for score, winner in zip(scores, first, strict=True))


class _Penalties(Scoring):
    brief = "penalty points to {target}"
    goal = "ends at {target}"
    sentences = (
        "After each round, every player adds the points left in their own hand to their total.",
        "The game ends when someone reaches {target}, and the lowest total wins.",
    )

    def add_round(self, scores: Sequence[int], points: Sequence[int], out: int | None) -> tuple[int, ...]:
        return tuple(score + left for score, left in zip(scores, points, strict=True))


class _Countdown(Scoring):
    first_score = 8
    counts_points = False
    score_sets_hand = plain_starter = True
    ignores = ("wild", "hand_size", "wild_starter", "action_starter", "target")
    brief = "count down from 8, your number is wild"
    sentences = (
        "Winning a round takes 1 off your number, and then everyone is dealt again.",
        "The first to reach 0 wins the game.",
    )

    def live_scores(self, target: int) -> range:
        return range(1, self.first_score + 1)

    def add_round(self, scores: Sequence[int], points: Sequence[int], out: int | None) -> tuple[int, ...]:
        return tuple(score - (place == 1) for score, place in zip(scores, round_places(points, out), strict=True))


ScoringName = Literal["single_round", "winner_collects", "penalties", "countdown"]
SCORINGS: dict[ScoringName, Scoring] = {
    "single_round": _SingleRound(),
    "winner_collects": _WinnerCollects(),
    "penalties": _Penalties(),
    "countdown": _Countdown(),
}
