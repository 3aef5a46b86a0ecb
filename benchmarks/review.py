"""Whether `arena review` names a planted flaw first, and what it says of bots that have none.

Each flawed bot is `saver` with one line changed. `twin` is `search` with other random numbers, so it is exactly as
strong as the reference. Every bot plays `tracker`, and each repeat has a seed of its own.

    python benchmarks/review.py --repeats 3
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from crazy8_arena.bots.samples import samples

# The sample, a piece of its text, what replaces that, and the kind that should come first.
BOTS = {
    "spender": ("saver", "return False, held[action.suit]", "return 2, held[action.suit]", "wild_early"),
    "namer": ("saver", "return False, held[action.suit]", "return False, -held[action.suit]", "suit_named"),
    "shorty": ("saver", "return True, held[card.suit]", "return True, -held[card.suit]", "short_suit"),
    "crasher": ("saver", "return max(", "assert self.rng.random() > 0.03; return max(", "fault"),
    "twin": ("search", "def choose(", "def __init__(self): self.rng.random()\n\n    def choose(", None),
}


def arena(folder: Path, *words: object) -> dict:
    command = [sys.executable, "-m", "crazy8_arena.cli", *map(str, words), "--format", "json"]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True, text=True).stdout)


def cpu_seconds() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bots", nargs="+", choices=BOTS, default=list(BOTS))
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--deals", type=int, default=400)
    parser.add_argument("--variant", default="classic")
    parser.add_argument("--seed", default="review")
    options = parser.parse_args()
    for name in options.bots:
        sample, old, new, planted = BOTS[name]
        source = samples()[sample].read_text()
        assert old in source, f"{sample} has changed"
        for repeat in range(options.repeats):
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch)
                (folder / f"{name}.py").write_text(source.replace(old, new, 1))
                settings = "--deals", options.deals, "--variant", options.variant, "--seed", f"{options.seed}-{repeat}"
                arena(folder, "run", f"{name}.py", "tracker", *settings)
                began = cpu_seconds()
                found = arena(folder, "review", "--bot", name)["choices"]
            costly = [kind for kind in found["kinds"] if kind["verdict"] == "costly"]
            right = (costly[0]["kind"] if costly else None) == planted
            claims = ", ".join(f"{kind['kind']} {kind['cost']} {kind['interval']}" for kind in costly) or "no claim"
            print(
                f"{name:8} {'right' if right else 'WRONG'}  {cpu_seconds() - began:.0f} s of CPU  {claims}", flush=True
            )


if __name__ == "__main__":
    main()
