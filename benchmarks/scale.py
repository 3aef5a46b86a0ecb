"""Time, memory and disk as a tournament grows from 100,000 games to a million.

uv run python benchmarks/scale.py [GAMES...]
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from harness import arena, machine, print_header, print_row, random_bots, stored_play


def main() -> None:
    print(machine())
    print_header(["Games", "Run", "Games/s", "Run's peak", "Export", "Export's peak", "Disk per game"])
    for games in map(int, sys.argv[1:] or [100_000, 1_000_000]):
        with tempfile.TemporaryDirectory() as folder:
            data = Path(folder)
            run = arena(data, "run", *random_bots(2), "--deals", games // 2, "--workers", 2, "--seed", "benchmark")
            played = stored_play(data, run.seconds).games
            export = arena(data, "export", "--format", "jsonl")
            size = sum(path.stat().st_size for path in data.rglob("*") if path.is_file())
        print_row(
            [
                f"{played:,}",
                f"{run.seconds:.1f} s",
                f"{played / run.seconds:,.0f}",
                f"{run.peak_mb:.0f} MB",
                f"{export.seconds:.1f} s",
                f"{export.peak_mb:.0f} MB",
                f"{size / played:.0f} bytes",
            ]
        )


if __name__ == "__main__":
    main()
