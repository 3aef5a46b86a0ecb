"""How often the 95% intervals hold the truth, with simulated games and with real bots.

    python benchmarks/intervals.py [--trials 1000] [--only WORD] [--pools FOLDER]

Each trial draws a tournament's deals, with replacement, from a pool in which every table has played every deal. The
truth is the fit on the whole pool. Playing the real pools takes two minutes; `--pools` keeps them for the next run.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from game_pools import Pool, played, simulated
from harness import machine, print_header, print_row

from crazy8_arena.ratings import Block, Row, rate
from crazy8_arena.ratings.games import gather
from crazy8_arena.ratings.intervals import student
from crazy8_arena.ratings.linalg import difference_variances
from crazy8_arena.ratings.ranking import tabulate
from crazy8_arena.ratings.summary import Summary, summarise

Table = tuple[int, ...]
NEWCOMER = 2
"""In every pool, a bot that is a little behind the best."""


class Round(NamedTuple):
    tables: list[Table]
    deals: int
    same_deals: bool
    variant: str = "classic"


def round_robin(tables: list[Table], deals: int, same_deals: bool) -> list[Round]:
    return [Round(tables, deals, same_deals)]


def ladder(tables: list[Table], shared: float) -> list[Round]:
    """Each bot has a gauntlet of 2 to 60 deals, and three rounds of 1 to 8 deals at a single table."""
    rng, rounds = np.random.default_rng(0), []
    for bot, deals in enumerate(rng.permutation(np.geomspace(2, 60, tables[-1][-1] + 1)).round()):
        its = [table for table in tables if bot in table]
        rounds.append(Round(its, int(deals), bot % 2 < 2 * shared))
        rounds += [Round([its[rng.integers(len(its))]], rng.integers(1, 9), False) for _ in range(3)]
    return rounds


def newcomer(tables: list[Table], deals: int, same_deals: bool = True, more: int = 30) -> list[Round]:
    """The field is settled. One bot has a single gauntlet, and `more` deals from the rounds of others."""
    field, its = ([table for table in tables if (NEWCOMER in table) == new] for new in (False, True))
    return [Round(field, 60, False), Round(its, deals, same_deals), Round(its[:3], more // 3, False)]


def new_variant(tables: list[Table]) -> list[Round]:
    return [Round(tables, 40, False), Round(tables, 4, True, "new")]


def two_groups(tables: list[Table]) -> list[Round]:
    within = [table for table in tables if len({bot % 2 for bot in table}) == 1]
    return [Round(within, 60, False), Round([(0, 1)], 5, False)]


CASES: list[tuple[str, tuple[int, ...], Callable[[list[Table]], list[Round]]]] = [
    ("Round-robin, 30 same deals", (2, 4), partial(round_robin, deals=30, same_deals=True)),
    ("Round-robin, 6 own deals a table", (2, 4), partial(round_robin, deals=6, same_deals=False)),
    ("Ladder, same deals", (2,), partial(ladder, shared=1)),
    ("Ladder, own deals", (2,), partial(ladder, shared=0)),
    ("Ladder, both kinds", (2, 4), partial(ladder, shared=0.5)),
    ("Newcomer, 5 same deals", (2, 4), partial(newcomer, deals=5)),
    ("Newcomer, 10 same deals", (2,), partial(newcomer, deals=10)),
    ("Newcomer, 58 same deals", (2,), partial(newcomer, deals=58)),
    ("Newcomer, only 5 own deals a table", (2,), partial(newcomer, deals=5, same_deals=False, more=0)),
    ("A second variant with 4 same deals", (2,), new_variant),
    ("Two groups joined by 5 deals", (2,), two_groups),
]


def draw(pool: Pool, rounds: list[Round], rng: np.random.Generator) -> Iterator[Block]:
    size = next(iter(pool.values())).shape[1]
    for number, (tables, count, same_deals, variant) in enumerate(rounds):
        drawn = rng.integers(size, size=(len(tables), count))
        for at, table in enumerate(tables if count else []):
            own = 0 if same_deals else at
            for places in pool[table][:, drawn[own]]:
                yield Block(variant, table, number, own * count, places, (0,) * len(table))


def truth(pool: Pool) -> np.ndarray:
    blocks = [Block("", table, 0, 0, places, (0,) * len(table)) for table, turns in pool.items() for places in turns]
    rows = rate([f"{bot:02}" for bot in range(max(pool)[-1] + 1)], blocks).overall.rows
    return np.array([row.mu for row in sorted(rows, key=lambda row: row.bot)])


def trial(blocks: list[Block], true: np.ndarray) -> tuple[list[Row], np.ndarray]:
    """By bot: its row, and the share of its differences from the others that hold the truth, as ranks test them."""
    bots = list(range(len(true)))
    names, variants = [f"{bot:02}" for bot in bots], sorted({block.variant for block in blocks})
    parts = [summarise(gather(names, [block for block in blocks if block.variant == v]), bots) for v in variants]
    summary = sum(parts, Summary.empty(len(bots)))
    rows = sorted(tabulate(summary, bots).rows, key=lambda row: row.bot)
    assert not any(row.provisional for row in rows)

    error, deals = np.array([row.mu for row in rows]) - true, summary.weights.effective_deals
    spread = np.sqrt(difference_variances(summary.covariance)) / len(parts)
    within = np.abs(error[:, None] - error) <= student(0.05, np.minimum(deals[:, None], deals)) * spread
    return rows, (within.sum(axis=1) - 1) / (len(bots) - 1)


def shares(hits: np.ndarray) -> list[str]:
    """Of trials x bots: the mean and the worst bot's, in percent, each with its standard error. NaN is left out."""
    shown = hits[:, ~np.isnan(hits[0])]
    columns = shown.mean(axis=1), shown[:, shown.mean(axis=0).argmin()]
    return [f"{100 * column.mean():.1f} ± {100 * column.std() / len(column) ** 0.5:.1f}" for column in columns]


def measure(pool: Pool, true: np.ndarray, rounds: list[Round], trials: int) -> list[str]:
    rng = np.random.default_rng(2)
    tables, differences = zip(*(trial(list(draw(pool, rounds, rng)), true) for _ in range(trials)), strict=True)
    true_rank = len(true) - true.argsort().argsort()
    true_win_rate = np.mean([[row.win_rate for row in rows] for rows in tables], axis=0)

    def held(values: np.ndarray, interval: str) -> list[str]:
        shown = [zip(values, map(attrgetter(interval), rows), strict=True) for rows in tables]
        return shares(np.array([[i[0] <= value <= i[1] if i else np.nan for value, i in its] for its in shown]))

    wrongly_first = sum(row.rank_interval == (1, 1) and true_rank[row.bot] > 1 for rows in tables for row in rows)
    worst = held(true_win_rate, "win_rate_interval")[1], held(true_rank, "rank_interval")[1]
    return [*held(true, "mu_interval"), *shares(np.array(differences)), *worst, str(wrongly_first)]


@cache
def pool_of(games: str, seats: int, folder: Path) -> tuple[Pool, np.ndarray]:
    if games == "real":
        pool = played(8, 2, 1500, folder) if seats == 2 else played(6, 4, 600, folder)
    else:
        skills = np.linspace(0.6, -0.6, 12 if seats == 2 else 6)
        skills[NEWCOMER] += {"simulated": 0, "wins 98%": 12, "loses 99.7%": -17}[games]
        pool = simulated(skills, seats, 10_000)
    return pool, truth(pool)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--only", default="", metavar="WORD", help="measure only the rows whose title has this")
    parser.add_argument("--pools", type=Path, metavar="FOLDER", help="an existing folder to keep the real games in")
    options = parser.parse_args()
    rows = [(title, n, games, plan) for title, sizes, plan in CASES for n in sizes for games in ("simulated", "real")]
    few = partial(newcomer, deals=3, same_deals=False, more=0)
    rows += [("Lopsided newcomer, 66 games", 2, games, few) for games in ("wins 98%", "loses 99.7%")]
    print(machine())
    columns = ["`mu`", "Worst", "Differences", "Worst", "Win rate, worst", "Rank, worst", "Wrongly first"]
    print_header(["Tournament", "Seats", "Games", *columns])
    with tempfile.TemporaryDirectory() as scratch:
        for title, seats, games, plan in rows:
            if options.only in title:
                pool, true = pool_of(games, seats, options.pools or Path(scratch))
                print_row([title, seats, games, *measure(pool, true, plan(list(pool)), options.trials)])


if __name__ == "__main__":
    main()
