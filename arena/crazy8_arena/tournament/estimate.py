"""How long a schedule takes, from its bots' paces and the rules' usual game."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from crazy8_arena.match.job import Pace
from crazy8_arena.tournament.schedule import Heat, Schedule
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import table_for

# Refereeing a game costs about this many games of the bare engine.
_REFEREEING = 2
_SAMPLED_MOVES = 3000
_SAMPLED_MATCHES = 1000


class UsualGame(NamedTuple):
    """In random play. The same rules always get the same `choices` and `moves`."""

    engine_seconds: float
    choices: float
    moves: float


class Work(NamedTuple):
    """In seconds of one worker."""

    playing: float
    starting: float
    longest_heat: float
    """With those that it must wait for."""
    heats: float

    @property
    def total(self) -> float:
        return self.playing + self.starting

    def part(self, share: float) -> Work:
        return Work(share * self.playing, share * self.starting, self.longest_heat, share * self.heats)

    def seconds(self, workers: float, others: Iterable[Work] = ()) -> float:
        """By the clock. It takes turns, heat by heat, with `others` that run meanwhile."""
        shared = sum(other.total * min(1, self.heats / other.heats) for other in others if other.heats)
        return max((self.total + shared) / workers, self.longest_heat)


def work(schedule: Schedule, rules: Mapping[str, Rules], paces: Sequence[Pace]) -> Work:
    """`paces` are by entrant. The first heats of each table size stand for the rest."""
    playing = starting = longest = heats = 0.0
    choice_seconds = [pace.choice_seconds or 0 for pace in paces]
    start_seconds = fmean(pace.start_seconds for pace in paces)
    for size in schedule.players:
        alone = replace(schedule, variants=schedule.variants[:1], players=(size,))
        sample = _first_heats(alone)
        scale = alone.match_count / sum(map(len, sample))
        starts = [len({place for match in heat for place in enumerate(match.seating)}) for heat in sample]
        for variant in schedule.variants:
            game = usual_game(rules[variant], size)
            refereeing, choices = _REFEREEING * game.engine_seconds, game.choices / size
            playing += alone.games * (refereeing + choices * _round_the_table(schedule, size, choice_seconds))
            starting += scale * sum(starts) * start_seconds
            heats += scale * len(sample)
            for heat, processes in zip(sample, starts, strict=True):
                thinking = sum(len(match.deals) * choice_seconds[bot] for match in heat for bot in match.seating)
                games = sum(len(match.deals) for match in heat)
                longest = max(longest, games * refereeing + choices * thinking + processes * start_seconds)
    return Work(playing, starting, longest * schedule.heats_in_sequence, heats)


def _first_heats(schedule: Schedule) -> list[Heat]:
    heats, matches = [], 0
    for heat in schedule.heats_for("estimate"):
        heats.append(heat)
        if (matches := matches + len(heat)) >= _SAMPLED_MATCHES:
            break
    return heats


def _round_the_table(schedule: Schedule, size: int, choice_seconds: Sequence[float]) -> float:
    """The time for one choice by each seat, at the average table."""
    entrants = [choice_seconds[bot] for bot in schedule.gauntlet]
    field = [seconds for bot, seconds in enumerate(choice_seconds) if bot not in schedule.gauntlet]
    return fmean(entrants) + (size - 1) * fmean(field) if entrants else size * fmean(field)


@lru_cache(maxsize=2048)
def usual_game(rules: Rules, players: int) -> UsualGame:
    """From a little play. One very long game is cut short."""
    table, deals, rng = table_for(rules, players), Deals("estimate", "estimate", players), random.Random(0)
    games = moves = choices = 0
    cpu_began, began = time.thread_time(), time.perf_counter()
    while moves < _SAMPLED_MOVES:
        state = State(table, deals.shuffle(games))
        while (legal := state.legal) and state.moves < 10 * _SAMPLED_MOVES:
            choices += len(legal) > 1
            state.step(rng.choice([action for action in legal if action >= table.first_play] or legal))
        games, moves = games + 1, moves + max(1, state.moves)
    # Windows counts a thread's time in ticks that are longer than all this.
    seconds = min(time.thread_time() - cpu_began or math.inf, time.perf_counter() - began)
    return UsualGame(seconds / games, choices / games, moves / games)
