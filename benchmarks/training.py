"""How fast the training environments play random games on one core, beside OpenSpiel.

uv run --group bench python benchmarks/training.py
"""

from __future__ import annotations

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # before NumPy loads

import argparse
import random
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from baselines import open_spiel
from harness import Play, machine, print_header, print_row

from crazy8_sdk.rl import VectorEnv, env


def petting_zoo(seconds: float) -> Play:
    table, rng = env("classic", 2), random.Random(0)
    began, games, moves, asked = time.perf_counter(), 0, 0, 0
    while time.perf_counter() - began < seconds:
        table.reset(seed=games)
        for _ in table.agent_iter():
            seen, _, over, _, _ = table.last()
            table.step(None if over else rng.choice(np.flatnonzero(seen["action_mask"])))
            asked += not over
        games, moves = games + 1, moves + table.game.move
    return Play(time.perf_counter() - began, games, moves, asked)


def random_actions(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    rows, legal = np.divmod(np.flatnonzero(masks.view(bool)), masks.shape[1])
    counts = np.bincount(rows)
    return legal[counts.cumsum() - 1 - rng.integers(counts)]


def vector(seconds: float, rules: str = "classic", players: int = 2, num_envs: int = 1024, **options: str) -> Play:
    """Dealing and choosing the actions are timed too. Games still in play count for the moves that they have had."""
    envs, rng = VectorEnv(rules, players, num_envs, **options), np.random.default_rng(0)
    began, games, moves, asked, waiting = time.perf_counter(), 0, 0, 0, 0
    seen, _ = envs.reset(seed=1)
    while time.perf_counter() - began < seconds:
        seen, _, over, _, info = envs.step(random_actions(seen["action_mask"], rng))
        asked += num_envs - waiting  # a finished game ignores its action
        waiting = int(over.sum())
        games, moves = games + waiting, moves + int(info["moves"].sum())
    moves += sum(game.move for game in map(envs.game, range(num_envs)) if not game.over)
    return Play(time.perf_counter() - began, games, moves, asked)


ROWS: dict[str, Callable[[float], Play]] = {
    "OpenSpiel's crazy_eights": open_spiel,
    "PettingZoo `env`": petting_zoo,
    "`VectorEnv`": vector,
    "`VectorEnv`, 64 games": partial(vector, num_envs=64),
    "`VectorEnv`, 4 seats": partial(vector, players=4),
    "`VectorEnv`, `colours`, 4 seats": partial(vector, rules="colours", players=4),
    "`VectorEnv` against `tracker`": partial(vector, opponent="tracker"),
}


def in_cpu_time(play: Callable[[float], Play], seconds: float) -> Play:
    began = time.process_time()
    played = play(seconds)
    return played._replace(seconds=time.process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=2, help="for each run of each row")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--rows", type=int, default=len(ROWS), help="only the first so many, from 2")
    options = parser.parse_args()
    rows = dict(list(ROWS.items())[: options.rows])
    for play in rows.values():
        play(0.01)  # imports are not timed
    # The rows take turns, and ratios are taken within a run, since a shared machine's speed drifts.
    runs = [[in_cpu_time(play, options.seconds) for play in rows.values()] for _ in range(options.runs)]

    print(f"{machine()}. Medians of {options.runs} runs, in CPU time.")
    print_header(["", "Decisions/s", "Moves/s", "Decisions, times PettingZoo", "Moves, times OpenSpiel"])
    for at, name in enumerate(rows):
        figures = [
            (decisions(run[at]), run[at].rate, decisions(run[at]) / decisions(run[1]), run[at].rate / run[0].rate)
            for run in runs
        ]
        medians = map(statistics.median, zip(*figures, strict=True))
        print_row([name, *map(format, medians, (",.0f", ",.0f", ".1f", ".2f"))])


def decisions(play: Play) -> float:
    return play.asked / play.seconds


if __name__ == "__main__":
    main()
