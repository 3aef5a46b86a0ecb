"""The arithmetic of drawn intervals and shaded cells. Templates only place the numbers."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crazy8_sdk.client.results import HeadToHead, Rating

AVERAGE = 25.0
_SHADES = 4


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @staticmethod
    def around(values: Iterable[float | None], least_span: float) -> Axis:
        known = [value for value in values if value is not None] or [0.0]
        middle, reach = (max(known) + min(known)) / 2, 0.54 * max(max(known) - min(known), least_span)
        return Axis(middle - reach, middle + reach)

    def at(self, value: float) -> float:
        """As a percentage of the width."""
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 2)

    @property
    def ticks(self) -> list[float]:
        """Up to five round numbers, clear of the edges so that their labels fit."""
        rough = (self.high - self.low) / 5
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        ticks = (round(n * step, 6) for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1))
        return [tick for tick in ticks if 4 <= self.at(tick) <= 96]


def rating_axis(rows: Sequence[Rating]) -> Axis:
    """A barely rated bot must not squeeze everyone else's interval into a dot."""
    scaled = [row for row in rows if not row.provisional] or rows
    return Axis.around((value for row in scaled for value in (row.mu_low, row.mu, row.mu_high)), 0.5)


class Point(NamedTuple):
    """A rating and its interval, as percentages from the chart's top left."""

    x: float
    y: float
    top: float
    bottom: float


def version_points(rows: Sequence[Rating], axis: Axis) -> list[Point]:
    """Left to right, evenly spaced."""
    points = []
    for at, row in enumerate(rows):
        values = (row.mu if value is None else value for value in (row.mu, row.mu_high, row.mu_low))
        points.append(Point(round(100 * (at + 0.5) / len(rows), 2), *(round(100 - axis.at(v), 2) for v in values)))
    return points


def score_axis(duels: Sequence[HeadToHead]) -> Axis:
    return Axis.around([0.5, *(v for duel in duels for v in (duel.score_low, duel.score, duel.score_high))], 0.1)


@dataclass(frozen=True)
class Heat:
    """Shades for distances from a neutral value, scaled to the largest on the page."""

    reach: float

    def shade(self, distance: float, sure: bool = True) -> str:
        """What may be luck gets the palest shade at most."""
        level = min(_SHADES if sure else 1, round(_SHADES * (abs(distance) / self.reach) ** 0.8))
        return f"{'up' if distance > 0 else 'down'}-{level}" if level else "even"


def duel_heat(duels: Iterable[HeadToHead]) -> Heat:
    return Heat(max([0.05, *(abs(duel.score - 0.5) for duel in duels if duel.score_low is not None)]))


def rating_heat(tables: Iterable[Mapping[object, Rating]]) -> Heat:
    return Heat(max([0.5, *(abs(row.mu - AVERAGE) for rows in tables for row in rows.values() if not row.provisional)]))


def duel_cell(duel: HeadToHead, heat: Heat, dense: bool) -> tuple[str, str, str, str]:
    """Its shade, its mark, its figure and its tooltip. Without an interval there is no shade."""
    figure, about = f"{100 * duel.score:.{0 if dense else 1}f}", f"{duel.score:.1%} of {duel.games:,} games"
    if duel.score_low is None or duel.score_high is None:
        return "even", "", figure, about
    about += f" ({duel.score_low:.1%} to {duel.score_high:.1%})"
    mark = ("", "▲", "▼")[edge(duel)]
    return heat.shade(duel.score - 0.5, sure=bool(mark)), mark, figure, about


def edge(duel: HeadToHead) -> int:
    """1 or -1 if the interval shows that the bot is ahead or behind, else 0."""
    if duel.score_low is None or duel.score_high is None:
        return 0
    return (duel.score_low > 0.5) - (duel.score_high < 0.5)
