"""Time and peak memory of ratings with intervals, for simulated games in which each table has its own deals.

    python benchmarks/ratings.py                 # 20 bots at two seats, and 12 bots at four
    python benchmarks/ratings.py class two-hundred eight-seats ladder short-rounds

Each case runs in a process of its own, so that its peak memory is its own. That figure includes Python,
NumPy and the games themselves. `intervals.py` measures how often the intervals are right.
"""

import argparse
import itertools
import math
import multiprocessing
import resource
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

Ranking = tuple[int, ...]


class Case(NamedTuple):
    bots: int
    seats: int
    games: int
    tournaments: int = 1
    field: int | None = None
    """On a ladder, the bots active at once; later tournaments have newer ones."""


CASES = {
    "two-seats": Case(20, 2, 1_000_000),
    "four-seats": Case(12, 4, 1_000_000),
    "eight-seats": Case(12, 8, 1_000_000),
    "ladder": Case(400, 2, 1_000_000, tournaments=400, field=8),
    "short-rounds": Case(400, 2, 1_000_000, tournaments=5000, field=5),
    "two-hundred": Case(200, 2, 1_000_000),
    "class": Case(16, 2, 12_000),
}


def tables(case: Case) -> Iterator[tuple[int, Ranking]]:
    field = case.field or case.bots
    for tournament in range(case.tournaments):
        oldest = tournament * (case.bots - field + 1) // case.tournaments
        for table in itertools.combinations(range(oldest, oldest + field), case.seats):
            yield tournament, table


def simulate(case: Case) -> list[tuple[Ranking, int, int, np.ndarray]]:
    """Every table plays each of its deals from every seat. Rounding the scores makes a few ties."""
    rng = np.random.default_rng(1)
    skills = rng.normal(0, 0.2, case.bots)
    schedule = list(tables(case))
    deals = math.ceil(case.games / len(schedule) / case.seats)
    blocks = []
    for number, (tournament, table) in enumerate(schedule):
        cards = rng.normal(size=(deals, case.seats))
        for shift in range(case.seats):
            seating = table[shift:] + table[:shift]
            scores = (8 * (cards + rng.normal(size=cards.shape) + skills[list(seating)])).round()
            places = 1 + (scores[:, None, :] > scores[:, :, None]).sum(axis=2)
            blocks.append((seating, tournament, number * deals, places.astype(np.uint8)))
    return blocks


def measure(name: str) -> None:
    case = CASES[name]
    blocks = simulate(case)
    wall, cpu = time.perf_counter(), time.process_time()
    from crazy8_arena.ratings import Block, rate  # The import is part of what a command pays.

    table = rate(
        [f"bot-{index}" for index in range(case.bots)],
        (Block("classic", *block, (0,) * case.seats) for block in blocks),
    ).overall
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"{name:<13}{case.bots:>4} bots, {case.seats} seats, {table.games:>9,} games: "
        f"{wall:6.2f} s ({cpu:.2f} s of CPU), peak {peak / 1e6:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time ratings with intervals on simulated games.")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    names = parser.parse_args().cases or ["two-seats", "four-seats"]
    if unknown := set(names) - set(CASES):
        parser.error(f"unknown case {min(unknown)!r}; choose from {', '.join(CASES)}")
    for name in names:
        process = multiprocessing.get_context("spawn").Process(target=measure, args=(name,))
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(1)


if __name__ == "__main__":
    main()
