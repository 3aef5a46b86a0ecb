"""What each trial of a generation won, deal by deal, with the luck taken out as in a comparison."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from crazy8_arena.compare.correction import Correction
from crazy8_arena.compare.judge import wins
from crazy8_arena.compare.luck import luck
from crazy8_arena.match.played import Played
from crazy8_arena.ratings.types import Floats
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.table import table_for


class Scorer:
    def __init__(self, trials: range, rules: Mapping[str, Rules]) -> None:
        """`trials` are entrants, of which each match has one."""
        self._trials, self._rules = trials, rules
        self._corrections: dict[tuple[str, int], Correction] = defaultdict(Correction)

    def scores(self, generation: Sequence[Played]) -> Floats:
        """Trials x deals. Every variant and table size counts alike."""
        divisions = defaultdict(list)
        for played in generation:
            divisions[played.variant, len(played.seating)].append(played)
        scores: Floats = np.mean([self._in_division(*division, its) for division, its in divisions.items()], axis=0)
        return scores

    def _in_division(self, variant: str, size: int, matches: Sequence[Played]) -> Floats:
        table, correction = table_for(self._rules[variant], size), self._corrections[variant, size]
        won, forecast = np.zeros((2, len(self._trials), len(matches[0].records)))
        share = len(self._trials) / len(matches)
        for played in matches:
            (seat,) = (seat for seat, bot in enumerate(played.seating) if bot in self._trials)
            trial = self._trials.index(played.seating[seat])
            result, measures = wins(played)[:, seat], luck(table, played.records, seat)
            won[trial] += share * result
            forecast[trial] += share * correction.forecast(measures)
            correction.study(measures, result)
        scores: Floats = won - correction.trust * forecast
        # Luck that all the trials had with a deal changes no ranking.
        correction.refit((forecast - forecast.mean(axis=0)).ravel(), (won - won.mean(axis=0)).ravel())
        return scores
