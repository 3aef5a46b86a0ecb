"""The arena end to end with each runner, beside one gRPC call per move and two in-process engines.

    uv run --group bench python benchmarks/speed.py

Everything is measured in turn, several times over, and the median is shown. Only the ratios carry over to
another machine. The docker runner needs the bot image (docs/docker.md).
"""

from __future__ import annotations

import argparse
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import baselines
from harness import Play, arena, check_out, machine, print_header, print_row, random_bots, stored_play

UNARY = "One unary gRPC call per move"


def tournament(runner: str, players: int, deals: int, source: Path | None = None) -> Play:
    """All of `arena run`: starting it and the bots, playing, storing and rating."""
    with tempfile.TemporaryDirectory() as folder:
        options = _options(runner, players, deals)
        usage = arena(Path(folder), "run", *random_bots(players), *options, source=source)
        return stored_play(Path(folder), usage.seconds)


def node_tournament(runner: str, players: int, deals: int) -> Play:
    """The same, with bots made from the JavaScript kit that play as `random` does."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, bot = Path(scratch, "data"), Path(scratch, "bot")
        arena(folder, "new", bot, "--language", "js")
        shutil.copy(Path(__file__).with_name("random.js"), bot / "bot.js")
        bots = [f"node-{number}={bot}" for number in range(players)]
        return stored_play(folder, arena(folder, "run", *bots, *_options(runner, players, deals)).seconds)


def _options(runner: str, players: int, deals: int) -> list[object]:
    return ["--players", players, "--deals", deals, "--workers", 2, "--runner", runner, "--seed", "benchmark"]


def command_seconds(*words: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return arena(Path(folder), *words).seconds


def measure(cases: dict[str, Callable[[], Play]], repeats: int) -> dict[str, list[Play]]:
    plays: dict[str, list[Play]] = {name: [] for name in cases}
    for _ in range(repeats):
        for name in list(plays):
            try:
                plays[name].append(cases[name]())
            except (ImportError, RuntimeError) as error:
                print(f"left out: {name}: {error}", file=sys.stderr)
                del plays[name]
    return plays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--runners", nargs="+", default=["process", "sandbox", "docker"])
    parser.add_argument("--players", nargs="+", type=int, default=[2, 4])
    parser.add_argument("--against", metavar="COMMIT", help="also run the arena's rows as they were at this commit")
    options = parser.parse_args()
    scratch = tempfile.TemporaryDirectory()
    source = options.against and check_out(options.against, Path(scratch.name))

    cases: dict[str, Callable[[], Play]] = {
        UNARY: partial(baselines.unary, 3),
        "RLCard's Uno, in process": partial(baselines.rlcard_uno, 3),
        "OpenSpiel's crazy_eights, in process": partial(baselines.open_spiel, 3),
        "Arena, process, 2 seats, 2,000 deals": partial(tournament, "process", 2, 2000),
    }
    for players in options.players:
        for runner in options.runners:
            deals = 20_000 // players
            name = f"{runner}, {players} seats, {deals:,} deals"
            cases[f"Arena, {name}"] = partial(tournament, runner, players, deals)
            if runner != "docker":  # whose image has no Node
                cases[f"Node over lines, {name}"] = partial(node_tournament, runner, players, deals)
            if source:
                cases[f"{options.against}, {name}"] = partial(tournament, runner, players, deals, source)
    plays = measure(cases, options.repeats)
    medians = {name: sorted(runs, key=lambda play: play.rate)[len(runs) // 2] for name, runs in plays.items()}

    print(machine())
    print("A move is any action of a player, forced ones included.")
    print_header(["", "Moves/s", "Range", "Games/s", "Moves asked", "Times unary"])
    for name, play in medians.items():
        rates = [run.rate for run in plays[name]]
        print_row(
            [
                name,
                f"{play.rate:,.0f}",
                f"{min(rates) / play.rate - 1:+.0%} to {max(rates) / play.rate - 1:+.0%}",
                f"{play.games / play.seconds:,.0f}",
                f"{play.asked / play.moves:.0%}",
                f"{play.rate / medians[UNARY].rate:.1f}",
            ]
        )
    print_header(["Command", "Seconds"])
    for word in ("--help", "demo"):
        print_row(
            [f"`arena {word}`", f"{statistics.median(command_seconds(word) for _ in range(options.repeats)):.2f}"]
        )


if __name__ == "__main__":
    main()
