"""From the points left in hand to totals and places."""

from __future__ import annotations

from collections.abc import Sequence

from crazy8_sdk.game.table import Table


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


def add_round(table: Table, scores: Sequence[int], points: Sequence[int], out: int | None) -> tuple[int, ...]:
    """The totals after a round of a game that has several."""
    if table.rules.scoring == "penalties":
        return tuple(score + left for score, left in zip(scores, points, strict=True))
    won = [place == 1 for place in round_places(points, out)]
    rest = sum(left for left, winner in zip(points, won, strict=True) if not winner)
    prize = -1 if table.countdown else rest // sum(won)
    return tuple(score + prize * winner for score, winner in zip(scores, won, strict=True))


def is_decided(table: Table, scores: Sequence[int]) -> bool:
    return min(scores) == 0 if table.countdown else max(scores) >= table.target


def final_places(table: Table, scores: Sequence[int]) -> tuple[int, ...]:
    highest_wins = table.rules.scoring == "winner_collects"
    return places([-score for score in scores] if highest_wins else scores)
