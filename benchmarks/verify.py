"""How the time and memory of `arena verify` grow with the export.

python benchmarks/verify.py [--games 10000 100000]
"""

import argparse
import resource
import subprocess
import tempfile
from pathlib import Path

from harness import ARENA, arena, machine, print_header, print_row


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(games, folder):
    data, export = folder / "data", folder / "export.jsonl"
    arena(data, "run", "saver", "random", "--deals", games // 2, "--seed", "benchmark")
    with export.open("wb") as file:
        subprocess.run([ARENA, "--data", data, "export"], stdout=file, check=True)
    began = cpu_seconds()
    _, peak_mb = arena(data, "verify", export)
    return f"{games:,}", f"{export.stat().st_size / 1e6:.0f}", f"{cpu_seconds() - began:.1f}", f"{peak_mb:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--games", type=int, nargs="+", default=[10_000, 100_000])
    sizes = parser.parse_args().games
    print(machine())
    print_header(["Games", "File, MB", "CPU, s", "Peak memory, MB"])
    for games in sizes:
        with tempfile.TemporaryDirectory() as folder:
            print_row(measure(games, Path(folder)))


if __name__ == "__main__":
    main()
