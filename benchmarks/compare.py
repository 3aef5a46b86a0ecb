"""How many games `arena compare` saves, what that costs, and how often its test errs.

    python benchmarks/compare.py [--scale 1.0] [--seed S] [--only BOT]

Each row plays a comparison's stages with real bot processes, but does not stop at a verdict. Its savings include the
early stages, when the weights are still being learnt. Its false verdicts come from resampling the row's own deals,
shifted so that the true difference is 0, and watching to 50,000 deals with no margin to stop at.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import psutil
from harness import machine, print_header, print_row

from crazy8_arena.bots.manifest import read_package
from crazy8_arena.bots.samples import samples
from crazy8_arena.compare import NEW, OLD
from crazy8_arena.compare.judge import Judge
from crazy8_arena.compare.sequence import Sequence
from crazy8_arena.match.job import HeatJob, Sitting, TimeControl
from crazy8_arena.match.played import Played
from crazy8_arena.match.referee import play_heat
from crazy8_arena.tournament.config import TournamentConfig
from crazy8_arena.tournament.formats.base import Request
from crazy8_arena.tournament.formats.comparison import USUAL_MAX_DEALS, Comparison, StagedSchedule
from crazy8_sdk import Rules

BOTS = {name: file.parent for name, file in samples().items()} | {"presser": Path(__file__).with_name("presser")}
ROWS = [
    ("presser saver", "classic", 2, 10_000),
    ("tracker saver", "classic", 2, 10_000),
    ("saver random", "classic", 2, 10_000),
    ("saver greedy", "classic", 2, 10_000),
    ("tracker saver", "action", 2, 10_000),
    ("saver random", "action", 2, 10_000),
    ("saver random", "mau-mau", 2, 10_000),
    ("saver random", "colours", 2, 5000),
    ("saver random", "points", 2, 2000),
    ("tracker saver greedy saver random", "classic", 4, 2500),
    ("presser saver greedy saver random tracker", "classic", 2, 1000),
]
PATIENT = TimeControl(start_s=120, move_ms=1000, reserve_ms=60_000)
RUNS = 1000


def cpu_seconds():
    """Of this process and all below it, living or reaped."""
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (me, *me.children(recursive=True)))


def raw_values(stage):
    """Each deal's difference with the luck left in."""
    total = 0.0
    for played in stage:
        seating = played.seating
        places = np.frombuffer(played.places, np.uint8).reshape(-1, len(seating))
        won = (places == 1) & (places > 1).any(axis=1, keepdims=True)
        total = total + sum(sign * won[:, seating.index(bot)] for bot, sign in ((NEW, 1), (OLD, -1)) if bot in seating)
    head_to_head = {NEW, OLD} <= set(stage[0].seating)
    return total / (4 if head_to_head else len(stage) // 2)


def false_verdicts(values, rng):
    centred = values - values.mean()
    stages = StagedSchedule(2, ("any",), (2,), USUAL_MAX_DEALS, 2500).stages("")
    lengths = [len(stage[0][0].deals) for stage in stages]

    def errs():
        sequence = Sequence()
        for length in lengths:
            sequence.add(rng.choice(centred, length))
            if abs(sequence.mean) > sequence.radius():
                return True
        return False

    return sum(errs() for _ in range(RUNS)) / RUNS


def measure(names, variant, players, deals, seed):
    config = TournamentConfig(bots=names, deals=deals, players=players)
    entrants, schedule, *_ = Comparison.arrange(Request(config, names, (variant,)))
    bots = [names[at] for at in entrants]
    packages, rules = [read_package(BOTS[name]) for name in bots], Rules.preset(variant)
    judge, corrected, raw, judging, began = (
        Judge(0, schedule.variants, schedule.players, {variant: rules}),
        [],
        [],
        0.0,
        cpu_seconds(),
    )
    for heats in schedule.stages(seed):
        stage = []
        for heat in heats:
            sittings = tuple(Sitting(match.seating, match.deals) for match in heat)
            results = play_heat(HeatJob(variant, rules, seed, dict(enumerate(packages)), sittings, PATIENT)).matches
            for match, result in zip(heat, results, strict=True):
                assert not result.faults
                stage.append(Played(variant, match.seating, result.records, result.places, [0] * players))
        judging -= time.process_time()
        corrected.append(judge.add(stage))
        judging += time.process_time()
        raw.append(raw_values(stage))
    playing = cpu_seconds() - began - judging
    result, corrected, raw = judge.result("", bots, deals), np.concatenate(corrected), np.concatenate(raw)
    removed, tables = raw - corrected, schedule.table_count(players) // 2
    return (
        f"{bots[NEW]}, {bots[OLD]}",
        f"{variant} for {players}" + f", {tables} tables" * (tables > 1),
        f"{deals:,}",
        f"{result.difference:+.1f}",
        f"{result.efficiency * corrected.var() / raw.var():.2f}",
        f"{result.efficiency:.2f}",
        f"{100 * removed.mean():+.2f} ± {196 * removed.std() / deals**0.5:.2f}",
        f"{judging / playing:.0%}",
        f"{false_verdicts(corrected, np.random.default_rng(0)):.1%}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of deals")
    parser.add_argument("--seed", default="benchmark")
    parser.add_argument("--only", default="", help="play only the rows of this NEW bot")
    options = parser.parse_args()
    print(machine())
    savings = ["Saving, mirrored", "Saving, luck out"]
    print_header(["NEW, OLD", "Variant", "Deals", "Difference", *savings, "Mean luck", "CPU", "False verdicts"])
    for names, variant, players, deals in ROWS:
        if names.startswith(options.only):
            print_row(measure(names.split(), variant, players, round(deals * options.scale), options.seed))


if __name__ == "__main__":
    main()
