"""How long a tournament could take."""

from __future__ import annotations

import random
import time
from functools import lru_cache

from crazy8_arena.tournament.plan import Plan
from crazy8_sdk.client.results import Estimate
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import Table, table_for

# A move through the arena and a quick bot costs about this many bare engine moves.
_OVERHEAD = 3
_START_SECONDS = {"process": 0.03, "sandbox": 0.2, "docker": 0.7}
_SAMPLED_MOVES = 3000


def estimate(plan: Plan, workers: int, runner: str) -> Estimate:
    schedule = plan.schedule
    working = thinking = 0.0
    for rules in plan.rules.values():
        for size in schedule.players:
            games = schedule.table_count(size) * size * schedule.deals
            seconds, choices, _ = _sample(table_for(rules, size))
            working += games * seconds * _OVERHEAD
            thinking += games * choices * plan.clock.move_ms / 1000
    working += schedule.match_count * max(schedule.players) * _START_SECONDS[runner]
    workers = max(1, min(workers, schedule.match_count))
    return Estimate(
        games=schedule.games,
        matches=schedule.match_count,
        tables=sum(map(schedule.table_count, schedule.players)),
        workers=workers,
        fastest_seconds=round(working / workers, 1),
        slowest_seconds=round((working + thinking) / workers, 1),
    )


@lru_cache(maxsize=2048)
def usual_moves(rules: Rules, players: int) -> float:
    """About how long a game is in random play. The same rules always get the same answer."""
    return _sample(table_for(rules, players))[2]


def _sample(table: Table) -> tuple[float, float, float]:
    """Engine time, choices and moves per game, from a little random play. One very long game is cut short."""
    deals, rng = Deals("estimate", "estimate", table.players), random.Random(0)
    games = moves = choices = 0
    began = time.thread_time()
    while moves < _SAMPLED_MOVES:
        state = State(table, deals.shuffle(games))
        while (legal := state.legal) and state.moves < 10 * _SAMPLED_MOVES:
            choices += len(legal) > 1
            state.step(rng.choice([action for action in legal if action >= table.first_play] or legal))
        games, moves = games + 1, moves + max(1, state.moves)
    return (time.thread_time() - began) / games, choices / games, moves / games
