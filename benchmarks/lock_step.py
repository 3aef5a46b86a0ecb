"""Play many games in lock-step with OpenSpiel, and stop at the first difference.

python benchmarks/lock_step.py [GAMES]
"""

import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.open_spiel_bridge import play_in_lock_step

if __name__ == "__main__":
    games = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    for what, count in sum(map(play_in_lock_step, range(games)), Counter()).items():
        print(f"{count:>12,} {what}")
    print("No unexplained difference.")
