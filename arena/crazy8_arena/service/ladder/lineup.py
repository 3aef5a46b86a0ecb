"""Who plays in a round, and how much: as many games as fit a few seconds, by the bots' measured paces. Pure."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from crazy8_arena.match.job import Pace
from crazy8_arena.service.ladder.turns import Contender
from crazy8_arena.tournament.config import LadderConfig
from crazy8_arena.tournament.estimate import Work, usual_game, work
from crazy8_arena.tournament.schedule import Schedule, sized
from crazy8_arena.tournament.seating import circles
from crazy8_sdk.game.rules import Rules

ROUND_SECONDS = 15.0
"""Of one worker. Longer rounds would keep a newcomer waiting, and shorter ones be spent on starting bots."""
_FIRST_ROUND_SECONDS = 5.0
# A first round runs on to this many games each, if a full round has the time.
_USEFUL_GAMES = 400
_MOST_ENTRANTS = 8
_OPPONENTS = (12, 8, 6, 4, 3, 2, 1)
# A rating from fewer would say more about the opponents than the bot, so starting this many is always worth it.
_FEW_OPPONENTS = 4
# Entrants of one round never meet, so they share one only in a field that leaves them this many others.
_OPPONENTS_TO_SHARE = 8
# Anyone can afford an opponent that costs this little a game; otherwise up to twice its own cost.
_QUICK_SECONDS = 0.01
_GAMES_PER_START = 200
_ENGINE_TIMES = 3
_LEAST_DEALS_PER_MATCH = 8


class Lineup(NamedTuple):
    bots: list[Contender]
    """In the schedule's order: the entrants, then their opponents."""
    schedule: Schedule
    seconds: float

    @property
    def entrants(self) -> list[Contender]:
        return self.bots[: len(self.schedule.gauntlet)]


class Lineups:
    def __init__(self, config: LadderConfig, rules: Mapping[str, Rules], memory: int, rng: random.Random) -> None:
        """`memory` is the most that one heat may hold, in bytes."""
        self._config, self._rules, self._memory, self._rng = config, rules, memory, rng
        usual = [(usual_game(its, size), size) for its in rules.values() for size in config.sizes]
        self._choices = fmean(game.choices / size for game, size in usual)
        self._refereeing = _ENGINE_TIMES * fmean(game.engine_seconds for game, _ in usual)

    def game_seconds(self, pace: Pace) -> float:
        return self._refereeing + self._choices * (pace.choice_seconds or 0) + pace.start_seconds / _GAMES_PER_START

    def next(self, queue: Sequence[Contender], field: Sequence[Contender]) -> Lineup:
        """A round for the first in the queue."""
        entrants = self._entrants(queue, field)
        first = entrants[0].is_new
        others = [each for each in field if each not in entrants]
        rivals = _affordable(entrants, others)
        sizes = tuple(size for size in self._config.sizes if size <= len(others) + 1)
        if first:  # table sizes that only slow opponents could fill can wait for its next round
            sizes = tuple(size for size in sizes if size <= len(rivals) + 1) or (min(sizes),)
        if len(rivals) < max(sizes) - 1:
            rivals = sorted(others, key=lambda each: each.game_seconds)[: max(sizes) - 1]
        self._rng.shuffle(rivals)
        rivals.sort(key=lambda rival: sum(each.met.get(rival.bot, 0) for each in entrants))
        seconds = min(ROUND_SECONDS, _FIRST_ROUND_SECONDS * len(entrants)) if first else ROUND_SECONDS
        return self._fitted(entrants, rivals, sizes, seconds)

    def _entrants(self, queue: Sequence[Contender], field: Sequence[Contender]) -> list[Contender]:
        """Quick bots share a round, and so their opponents' starts, while it has time for half their games."""
        entrants = [queue[0]]
        for each in queue[1:] if queue[0].game_seconds <= _QUICK_SECONDS else ():
            together = [*entrants, each]
            seconds = self._config.games / 2 * sum(one.game_seconds for one in together)
            if each.is_new != queue[0].is_new or each.game_seconds > _QUICK_SECONDS or seconds > ROUND_SECONDS:
                continue
            if len(together) > _MOST_ENTRANTS or len(_affordable(together, field)) < _OPPONENTS_TO_SHARE:
                break
            entrants = together
        return entrants

    def _fitted(
        self, entrants: list[Contender], rivals: list[Contender], sizes: tuple[int, ...], seconds: float
    ) -> Lineup:
        """The most opponents that leave two thirds of the time for play. The least round is played however long."""
        least, gauntlet = max(sizes) - 1, tuple(range(len(entrants)))
        for count in sorted({min(len(rivals), max(least, count)) for count in _OPPONENTS}, reverse=True):
            bots = entrants + rivals[:count]
            one_table = Schedule(len(bots), tuple(self._rules), sizes, 1, 1, 1, gauntlet, paired=len(entrants) == 1)
            one_deal = replace(one_table, tables=self._tables(one_table, count))
            most = min(self._config.deals, self._config.games * len(entrants) // one_deal.games)
            a_deal = self._work(one_deal, 1, bots).playing
            if count > least and (not most or a_deal > seconds):
                continue
            starting = self._work(one_deal, min(most, seconds / a_deal), bots).starting
            if starting <= seconds / 3 or count <= _FEW_OPPONENTS:
                break
        deals = max(seconds - starting, min(starting, ROUND_SECONDS)) / a_deal
        useful = math.ceil(_USEFUL_GAMES * len(entrants) / one_deal.games)
        deals = min(most, max(deals, useful) if useful * a_deal <= ROUND_SECONDS else deals)
        return Lineup(bots, self._sized(one_deal, deals, bots), self._work(one_deal, deals, bots).total)

    def _tables(self, one_table: Schedule, opponents: int) -> int:
        """Enough to seat every opponent, and up to one for each if that leaves matches of some length."""
        size = max(one_table.players)
        games = one_table.games // len(one_table.gauntlet) * len(circles(size)) * _LEAST_DEALS_PER_MATCH
        return max(math.ceil(opponents / (size - 1)), min(opponents, self._config.games // games))

    def _work(self, schedule: Schedule, deals: float, bots: Sequence[Contender]) -> Work:
        return work(self._sized(schedule, deals, bots), self._rules, [each.pace for each in bots])

    def _sized(self, schedule: Schedule, deals: float, bots: Sequence[Contender]) -> Schedule:
        schedule = sized(replace(schedule, deals=max(1, int(deals))))
        assert schedule.heats
        fitting = max(1, self._memory // max(each.pace.memory or 1 for each in bots))
        return replace(schedule, heats=replace(schedule.heats, processes=min(schedule.heats.processes, fitting)))


def _affordable(entrants: Sequence[Contender], field: Sequence[Contender]) -> list[Contender]:
    """So a slow bot meets quicker ones in its own rounds, on its own time."""
    most = max(_QUICK_SECONDS, 2 * min(each.game_seconds for each in entrants))
    return [each for each in field if each.game_seconds <= most and each not in entrants]
