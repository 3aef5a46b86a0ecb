"""What `--dry-run` says beside what the run then takes, and how well `--time` fits.

    uv run python benchmarks/estimates.py [--only NAME...]

Each case starts from an empty data folder, so no bot's speed is known beforehand.
"""

from __future__ import annotations

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

from classes import students
from harness import machine, print_header, print_row

from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Mode, Options
from crazy8_sdk import Client

# The bots, how many of them are slow, whether a long tournament runs meanwhile, and the settings.
CASES: dict[str, tuple[int, int, bool, dict[str, Any]]] = {
    "16 bots, sandbox": (16, 0, False, {"deals": 50, "runner": "sandbox"}),
    "16 bots, two slow": (16, 2, False, {"deals": 25}),
    "6 bots, 4 seats, long games": (6, 0, False, {"players": 4, "deals": 6, "variants": "countdown"}),
    "100 bots, one deal": (100, 0, False, {"deals": 1, "tables": 1000}),
    "4 bots, busy arena": (4, 0, True, {"deals": 500}),
    "60 bots, four slow, --time 15s": (60, 4, False, {"time": "15s"}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", default=[""], metavar="NAME", help="cases whose title has this in it")
    wanted = parser.parse_args().only
    print(machine())
    print_header(["", "Dry run took", "Estimate", "Took", "Ratio"])
    for title, (count, slow, busy, settings) in CASES.items():
        if not any(part in title for part in wanted):
            continue
        with (
            tempfile.TemporaryDirectory() as folder,
            running_arena(Path(folder, "data"), Options(Mode.LOCAL, workers=2), warm_workers=2) as (_, path),
            Client(f"unix:{path}", token="") as client,
        ):
            bots = students(Path(folder), count, slow)
            if busy:
                other = client.run(bots=["random", "greedy", "tracker"], deals=100_000)
                next(info for info in other.watch() if info.matches_played)
            began = time.perf_counter()
            estimate = client.estimate(bots=bots, **settings).seconds
            estimating = time.perf_counter() - began
            tournament = client.run(bots=bots, **settings)
            began = time.perf_counter()
            tournament.wait()
            took = time.perf_counter() - began
        print_row([title, f"{estimating:.1f} s", f"{estimate:.1f} s", f"{took:.1f} s", f"{estimate / took:.2f}"])


if __name__ == "__main__":
    main()
