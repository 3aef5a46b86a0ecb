"""From the stages of a comparison to its verdict. The result follows from the games alone, so anyone can repeat it.

A deal's value is how much more often NEW won it than OLD, over all its seats, tables and variants, less its luck.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from crazy8_arena.compare import NEW, OLD, sequence
from crazy8_arena.compare.correction import Correction
from crazy8_arena.compare.luck import luck
from crazy8_arena.match.played import Played
from crazy8_arena.ratings.tally import winners
from crazy8_arena.ratings.types import Floats
from crazy8_sdk.client.results import Comparison, ComparisonPart
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.table import Table, table_for


class _Division:
    """One variant at one table size."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._correction = Correction()
        self.values = sequence.Sequence()
        self.games = 0
        self.unpaired_scatter = 0.0
        """What the scatter would be if every game had its own deal, and no luck were taken out."""

    def add(self, matches: Sequence[Played]) -> Floats:
        """Returns each deal's value."""
        share = 1 / sum(NEW in played.seating for played in matches)
        difference, forecast = np.zeros((2, len(matches[0].records)))
        for played in matches:
            seating, won = played.seating, wins(played)
            bot, sign = (NEW, share) if NEW in seating else (OLD, -share)
            result = won[:, seating.index(bot)]
            if NEW in seating and OLD in seating:  # in NEW's seat, OLD would win half the games that are won
                result = result - won.mean(axis=1)
            measures = luck(self._table, played.records, seating.index(bot))
            difference += sign * result
            forecast += sign * self._correction.forecast(measures)
            self._correction.study(measures, result)
            self.unpaired_scatter += share**2 * float(result.var()) * len(result)
            self.games += len(result)
        values: Floats = difference - self._correction.trust * forecast
        self._correction.refit(forecast, difference)
        self.values.add(values)
        return values


class Judge:
    def __init__(
        self, margin: float, variants: Sequence[str], sizes: Sequence[int], rules: Mapping[str, Rules]
    ) -> None:
        self._margin = margin
        self._divisions = {
            (variant, size): _Division(table_for(rules[variant], size)) for variant in variants for size in sizes
        }
        self._values = sequence.Sequence(sequence.RHO / len(self._divisions))
        self._games: Counter[int] = Counter()
        self._wins: Counter[int] = Counter()
        self._faults: Counter[int] = Counter()

    def add(self, stage: Iterable[Played]) -> Floats:
        """Takes all the matches of the next stage, in the order of the schedule, and returns each deal's value."""
        by_division: dict[tuple[str, int], list[Played]] = {division: [] for division in self._divisions}
        for played in stage:
            seating = played.seating
            by_division[played.variant, len(seating)].append(played)
            for bot, won, faults in zip(seating, wins(played).sum(axis=0), played.faults, strict=True):
                self._games[bot] += len(played.records)
                self._wins[bot] += int(won)
                self._faults[bot] += faults
        values: Floats = np.mean(
            [self._divisions[division].add(matches) for division, matches in by_division.items()], axis=0
        )
        self._values.add(values)
        return values

    @property
    def deals(self) -> int:
        return self._values.count

    @property
    def verdict(self) -> str:
        return sequence.verdict(*_interval(self._values), self._margin)

    def result(self, tournament: str, bots: Sequence[str], max_deals: int) -> Comparison:
        divisions, scatter = self._divisions, self._values.scatter
        unpaired = sum(division.unpaired_scatter for division in divisions.values()) / len(divisions) ** 2
        return Comparison(
            verdict=self.verdict,
            difference=_difference(self._values),
            interval=_interval(self._values),
            margin=self._margin,
            games=sum(division.games for division in divisions.values()),
            deals=self.deals,
            max_deals=max_deals,
            new=bots[NEW],
            old=bots[OLD],
            field=tuple(bots[OLD + 1 :]),
            new_win_rate=self._wins[NEW] / max(1, self._games[NEW]),
            old_win_rate=self._wins[OLD] / max(1, self._games[OLD]),
            new_faults=self._faults[NEW],
            old_faults=self._faults[OLD],
            efficiency=unpaired / scatter if scatter > 1e-9 else None,
            parts=tuple(
                ComparisonPart(variant, size, _difference(division.values), _interval(division.values), division.games)
                for (variant, size), division in divisions.items()
            ),
            tournament=tournament,
        )


def wins(played: Played) -> Floats:
    """Games x seats."""
    return winners(np.frombuffer(played.places, np.uint8).reshape(len(played.records), -1)).astype(np.float64)


def _points(share: float) -> float:
    return round(100 * min(1.0, max(-1.0, share)), 6) + 0.0  # adding 0.0 turns -0.0 into 0.0


def _difference(values: sequence.Sequence) -> float:
    return _points(values.mean)


def _interval(values: sequence.Sequence) -> tuple[float, float]:
    radius = values.radius()
    return _points(values.mean - radius), _points(values.mean + radius)
