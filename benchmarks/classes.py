"""A class's tournament: many bots, few deals each. What its table costs, and the memory of a heat.

    uv run python benchmarks/classes.py [--against COMMIT] [--only sixteen six slow two-hundred memory]

The cost of a table is its seconds times the mean squared width of its `mu` intervals: twice the time buys half the
squared width, so the product does not depend on how long one plays.
"""

from __future__ import annotations

import argparse
import contextlib
import statistics
import tempfile
import threading
from pathlib import Path

import psutil
from harness import arena, check_out, machine, print_header, print_row

from crazy8_arena.bots.manifest import read_package
from crazy8_arena.match.job import HeatJob, Sitting
from crazy8_arena.match.referee import play_heat
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Mode, Options
from crazy8_arena.tournament.heats import MOST_PROCESSES
from crazy8_sdk import Client, Rules

BOT = """
import time
from collections import Counter
from crazy8_sdk import Bot

HELD = b"x" * ({megabytes} << 20)

class Student(Bot):
    def choose(self, view):
        if {seconds}:
            time.sleep({seconds})
        if not view.plays or self.rng.random() < {lapses}:
            return self.rng.choice(view.plays or view.legal)
        held = Counter(card.suit for card in view.hand if not view.is_wild(card))
        return max(view.plays, key=lambda play: (not view.is_wild(play.card), held[play.suit or play.card.suit]))
"""
CASES = {
    "sixteen": ("16 bots, 50 deals, sandbox", 16, 0, "--deals 50 --runner sandbox"),
    "six": ("6 bots, 4 seats, 30 deals, process", 6, 0, "--players 4 --deals 30 --runner process"),
    "slow": ("16 bots, two taking 1 ms a choice, 50 deals, sandbox", 16, 2, "--deals 50 --runner sandbox"),
    "two-hundred": ("200 bots, 2,000 tables, 25 deals, process", 200, 0, "--tables 2000 --deals 25 --runner process"),
}


def students(folder: Path, count: int, slow: int = 0, megabytes: int = 0) -> list[Path]:
    """One rule of thumb, followed more or less often: the best and the worst are about six points of win rate apart."""
    bots = []
    for number in range(count):
        bots.append(bot := folder / f"student-{number}")
        bot.mkdir(exist_ok=True)
        settings = {"lapses": 0.4 * number / count, "seconds": 0.001 * (number < slow), "megabytes": megabytes}
        (bot / "bot.py").write_text(BOT.format(**settings))
    return bots


def table(bots: list[Path], options: str, source: Path | None) -> tuple[float, float, float]:
    """Seconds, the mean squared width of the `mu` intervals, and the mean width of the rank intervals."""
    with tempfile.TemporaryDirectory() as data:
        usage = arena(Path(data), "run", *bots, *options.split(), "--workers", 2, "--seed", "class", source=source)
        with running_arena(Path(data), Options(Mode.READER)) as (_, path), Client(f"unix:{path}", token="") as client:
            rows = client.tournament().ratings()
    assert not any(row.faults for row in rows)
    widths = [(row.mu_high - row.mu_low) ** 2 for row in rows]
    return usage.seconds, statistics.mean(widths), statistics.mean(row.rank_high - row.rank_low + 1 for row in rows)


def heat_memory(bots: list[Path], runner: str) -> float:
    """The peak, in MB, of the worker and all below it, with shared pages counted once."""
    half = len(bots) // 2
    seatings = [(first, second) for first in range(half) for second in range(half, len(bots))]
    sittings = tuple(Sitting(seating, range(50 * at, 50 * at + 50)) for at, seating in enumerate(seatings))
    packages = dict(enumerate(map(read_package, bots)))
    me, peak, done = psutil.Process(), 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.5):
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(each.memory_full_info().pss for each in (me, *me.children(recursive=True))))

    threading.Thread(target=watch, daemon=True).start()
    play_heat(HeatJob("classic", Rules(), "class", packages, sittings, runner=RunnerSpec(runner)))
    done.set()
    return peak / (1 << 20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--against", metavar="COMMIT", help="also run each case as it was at this commit")
    parser.add_argument("--only", nargs="+", default=[*CASES, "memory"], choices=[*CASES, "memory"])
    options = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as bots, tempfile.TemporaryDirectory() as earlier:
        sources = {"": None} | ({options.against: check_out(options.against, Path(earlier))} if options.against else {})
        print_header(["", "Seconds", "Squared width", "Ranks", "Cost"])
        for title, count, slow, words in (CASES[name] for name in options.only if name in CASES):
            for commit, source in sources.items():
                seconds, width, ranks = table(students(Path(bots), count, slow), words, source)
                name = f"the same at {commit}" if commit else title
                print_row([name, f"{seconds:.1f}", f"{width:.3f}", f"{ranks:.1f}", f"{seconds * width:.2f}"])
        if "memory" in options.only:
            print_header([f"Peak of a heat of {MOST_PROCESSES} processes, MB", "process", "sandbox"])
            for title, megabytes in (("Light bots", 0), ("Bots that hold 300 MB", 300)):
                full = students(Path(bots), MOST_PROCESSES, megabytes=megabytes)
                print_row([title, *(f"{heat_memory(full, runner):,.0f}" for runner in ("process", "sandbox"))])


if __name__ == "__main__":
    main()
