"""Fits the weights of the `search` sample, and writes them into its file. The same options give the same weights.

Bots play whole games by `search`'s own quick rule. A regression then finds the weights with which its judge best
foretells the winner from positions in those games: a conditional logit, by Newton's method. No old weight is used.
"""

import argparse
import random
import re
import runpy
from array import array
from collections import defaultdict
from pathlib import Path

import numpy as np

from crazy8_sdk import Game

SEARCH = Path(__file__).parent / "python" / "search" / "bot.py"
VARIANTS = ("classic", "action")
TABLES = ((2,), (3, 4, 4, 5))  # for each half of the columns, the table sizes that take turns
KEPT = 0.25  # of a game's positions; those close together say much the same
RIDGE = 10.0  # settles the weights that the games cannot tell apart
CHUNK = 4096

search = runpy.run_path(str(SEARCH))
Judge, SIZES = search["Judge"], search["SIZES"]
Judge.weigh.__globals__["WEIGHTS"] = defaultdict(lambda: [0.0] * 2 * len(SIZES))

HAND = list(Judge(Game().view()).weigh(0, Game().hand(0)).features)
ANSWERS = ("suit", "rank", "wild", "nothing")
SITUATIONS = ["moves: takes", "moves: passes on"]
SITUATIONS += [f"{turn}: {answer}" for turn in ("moves", "next", "later", "last") for answer in ANSWERS]
NAMES = HAND + SITUATIONS


def positions(players: int, deals: range, seed: str) -> np.ndarray:
    """By position and seat: whether it went on to win, its column, its situation, then its hand's features."""
    found, rng = array("f"), random.Random(f"{seed}/{deals.start}")
    judges = [Judge(Game(variant, players).view()) for variant in VARIANTS]
    for deal in deals:
        which = rng.randrange(len(VARIANTS))
        game, judge, seen, drawing = Game(VARIANTS[which], players, seed, deal), judges[which], [], False
        judge.known.clear()
        while legal := game.legal:
            plays = game.plays
            if not drawing and rng.random() < KEPT:  # a simulation never stops in the middle of drawing
                seen += judge.survey(game, plays)
            action = judge.quick_choice(game, plays) if len(plays) > 1 else legal[0]
            game.apply(action)
            drawing = action.kind == "draw"
        if game.places.count(1) == 1:
            for seat, hand, situation in seen:
                won, column = game.places[seat] == 1, hand.column % len(SIZES)
                found.extend((won, column, NAMES.index(situation), *hand.features.values()))
    return np.frombuffer(found, np.float32).reshape(-1, players, 3 + len(HAND))


def spread_out(chunk: np.ndarray) -> np.ndarray:
    """By position and seat, the amount by which each weight counts."""
    rows = chunk.reshape(-1, chunk.shape[-1])
    each, column = np.arange(len(rows)), rows[:, 1].astype(int)
    amounts = np.zeros((len(rows), len(SIZES), len(NAMES)))
    amounts[each, column, : len(HAND)] = rows[:, 3:]
    amounts[each, column, rows[:, 2].astype(int)] = 1
    return amounts.reshape(*chunk.shape[:2], -1)


def fit(tables: list[np.ndarray]) -> np.ndarray:
    """By name and size."""
    chunks = [table[start : start + CHUNK] for table in tables for start in range(0, len(table), CHUNK)]
    weights = np.zeros(len(SIZES) * len(NAMES))
    for _ in range(20):
        slope, curvature = -RIDGE * weights, RIDGE * np.eye(len(weights))
        for chunk in chunks:
            amounts = spread_out(chunk)
            odds = np.exp(amounts @ weights)
            chances = odds / odds.sum(axis=1, keepdims=True)
            amounts -= chances[:, None, :] @ amounts
            slope += amounts[chunk[:, :, 0] == 1].sum(axis=0)
            amounts *= np.sqrt(chances)[:, :, None]
            scaled = amounts.reshape(-1, len(weights))
            curvature += scaled.T @ scaled
        step = np.linalg.solve(curvature, slope)
        weights += step
        if abs(step).max() < 1e-3:
            break
    return weights.reshape(len(SIZES), -1).T


def as_source(weights: np.ndarray) -> str:
    lines = [
        f"""    {f'"{name}":':20}({", ".join(f"{weight + 0.0:5.2f}" for weight in row)}),\n"""
        for name, row in zip(NAMES, weights.round(2), strict=True)
    ]
    return f"WEIGHTS = {{\n{''.join(lines)}}}  # fmt: skip\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=60_000, help="for two seats, and as many for more")
    parser.add_argument("--seed", default="fit")
    parser.add_argument("--out", type=Path, default=SEARCH, help="where to write the bot; default: over the sample")
    options = parser.parse_args()
    halves = []
    for sizes in TABLES:
        deals = [range(at, options.games, len(sizes)) for at in range(len(sizes))]
        tables = [positions(players, share, options.seed) for players, share in zip(sizes, deals, strict=True)]
        print(f"fitting {sum(map(len, tables)):,} positions at tables of {sorted(set(sizes))}", flush=True)
        halves.append(fit(tables))
    table = as_source(np.hstack(halves))
    options.out.write_text(re.sub(r"^WEIGHTS = \{.*?^\}.*?\n", table, SEARCH.read_text(), flags=re.M | re.S))


if __name__ == "__main__":
    main()
