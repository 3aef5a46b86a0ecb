"""How much of the gain does `arena tune` recover, on real bots whose best values are known?

    python benchmarks/tuning.py [--games 30000] [--runs 5] [--deals 10000] [--only dials]

Each bot is tuned from several seeds. Then every result, and the best values, play the starting values on the same
new deals. The gain is the win rate above a half.
"""

from __future__ import annotations

import argparse
import runpy
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from harness import machine, print_header, print_row

from crazy8_arena.bots.params import write_values
from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Options
from crazy8_sdk import Client

BOTS = ("dials", "weigher")
PATIENT = {"move_ms": 2000}


def copy_with(bot: Path, values: Mapping[str, float], folder: Path) -> Path:
    return write_values(shutil.copytree(bot, folder), values).parent


def measure(client: Client, bot: Path, scratch: Path, options: argparse.Namespace) -> None:
    best = copy_with(bot, runpy.run_path(str(bot / "bot.py"))["BEST"], scratch / f"{bot.name}-best")
    seeds = range(1, options.runs + 1)
    found = [client.tune(bot, games=options.games, seed=seed, clock=PATIENT).wait().tuning() for seed in seeds]
    tuned = [copy_with(bot, result.params, scratch / f"{bot.name}-{seed}") for seed, result in enumerate(found, 1)]
    final = client.run(bots=[bot], gauntlet=[best, *tuned], deals=options.deals, seed="final", clock=PATIENT).wait()
    gains = {row.bot: 100 * row.win_rate - 50 for row in final.ratings()}
    for folder, result in zip(tuned, found, strict=True):
        values = ", ".join(f"{name} {value}" for name, value in result.params.items())
        claimed = "{:+.1f} ({:+.1f} to {:+.1f})".format(result.difference, *result.interval)
        gain = gains[folder.name]
        print_row([folder.name, values, claimed, f"{gain:+.1f}", f"{gain / gains[best.name]:.0%}"])
    mean = fmean(gains[folder.name] for folder in tuned)
    print_row(
        [
            f"{bot.name}, mean",
            "",
            f"{fmean(r.difference for r in found):+.1f}",
            f"{mean:+.1f}",
            f"{mean / gains[best.name]:.0%}",
        ]
    )
    print_row([best.name, "", "", f"{gains[best.name]:+.1f}", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=30_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--deals", type=int, default=10_000, help="for measuring each gain")
    parser.add_argument("--only", choices=BOTS)
    options = parser.parse_args()
    print(machine())
    print_header(["Bot", "Values", "Confirmed as", "Gain", "Share"])
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_arena(Path(scratch, "data"), Options()) as (_, socket),
        Client(f"unix:{socket}", token="") as client,
    ):
        for name in [options.only] if options.only else BOTS:
            measure(client, Path(__file__).with_name(name), Path(scratch), options)


if __name__ == "__main__":
    main()
