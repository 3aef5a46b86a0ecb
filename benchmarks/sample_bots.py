"""How often a Python bot beats the samples on mirrored deals, and what its choices cost.

python benchmarks/sample_bots.py --bot search --variant classic action --deals 500
"""

import argparse
import secrets
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from crazy8_sdk import Action, Bot, View
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.testing import load_bot, play_game

SAMPLES = Path(__file__).parent.parent / "sample_bots" / "python"


def timed(bot: type[Bot], times: list[float]) -> type[Bot]:
    def choose_batch(cls: type[Bot], bots: Sequence[Bot], views: Sequence[View]) -> Sequence[Action]:
        start = time.process_time()
        actions = bot.choose_batch.__func__(cls, bots, views)  # `play_game` asks for one at a time
        times.append(time.process_time() - start)
        return actions

    return type(bot.__name__, (bot,), {"choose_batch": classmethod(choose_batch)})


def share_won(bot: type[Bot], rival: type[Bot], variant: str, players: int, seed: str, deal: int) -> float:
    """The bot takes each seat in turn on the same cards. A joint first place is a share of a win."""
    won = 0.0
    for seat in range(players):
        places = play_game([bot if at == seat else rival for at in range(players)], variant, seed, deal=deal).places
        won += (places[seat] == 1) / places.count(1)
    return won / players


def main() -> None:
    names = sorted(path.parent.name for path in SAMPLES.glob("*/bot.py"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bot", default="search", help="a sample's name or a path")
    parser.add_argument("--against", nargs="+", choices=names, help="default: every other sample")
    parser.add_argument("--variant", nargs="+", default=["classic", "action"], choices=[*PRESETS, "all"])
    parser.add_argument("--players", nargs="+", type=int, default=[2])
    parser.add_argument("--deals", type=int, default=500, help="at least 2")
    parser.add_argument("--seed", default=secrets.token_hex(4), help="default: fresh deals")
    options = parser.parse_args()
    bots = {name: load_bot(name) for name in {*names, options.bot}}

    print(f"{options.bot}, seed {options.seed}, {options.deals} deals, each played from every seat\n")
    print("| Variant | Seats | Against | Wins | 95% interval | CPU ms a choice | Slowest |\n" + "|---" * 7 + "|")
    for variant in PRESETS if "all" in options.variant else options.variant:
        for players in options.players:
            for rival in options.against or [name for name in names if name != options.bot]:
                times: list[float] = []
                pair = timed(bots[options.bot], times), bots[rival]
                # The games of one deal are correlated, so the deal is the unit of the interval.
                shares = [share_won(*pair, variant, players, options.seed, deal) for deal in range(options.deals)]
                mean, error = statistics.mean(shares), 1.96 * statistics.stdev(shares) / len(shares) ** 0.5
                low, high = max(0, mean - error), min(1, mean + error)
                print(
                    f"| {variant} | {players} | {rival} | {mean:.1%} | {low:.1%} to {high:.1%} "
                    f"| {1000 * statistics.mean(times):.1f} | {1000 * max(times):.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
