"""Schedules as each format arranges them."""

import random
from dataclasses import replace

from crazy8_arena.errors import BadInput
from crazy8_arena.tournament.config import TournamentConfig
from crazy8_arena.tournament.formats.base import Request
from crazy8_arena.tournament.formats.registry import FORMATS


def arranged(format, bots, gauntlet=(), paired=True, **settings):
    names = [f"bot{number}" for number in range(bots)]
    config = TournamentConfig(bots=names, **settings)
    return replace(format.arrange(Request(config, names, ("a",), gauntlet)).schedule, paired=paired)


def random_schedule(seed, most_deals=60):
    """Seeds take the registered formats in turn."""
    rng, format = random.Random(seed), FORMATS[seed % len(FORMATS)]
    while True:
        size = rng.choice([2, 2, 2, 3, 3, 4, 4, 5, 8])
        bots = size + rng.choice([0, 1, 2] if size > 4 else [0, 1, 3, 6, 26 // size])
        try:
            return arranged(
                format,
                bots,
                gauntlet=tuple(sorted(rng.sample(range(bots), rng.choice([0, 0, 1, 2])))),
                paired=format.TERMS is not None or rng.random() < 0.7,
                players=size,
                deals=rng.randint(1, most_deals),
                tables=rng.choice([None, rng.randint(1, 6 * bots)] if size < 4 or bots < 8 else [rng.randint(1, 30)]),
                same_deals=rng.random() < 0.15,
                deals_per_match=rng.choice([None, None, None, 7]),
            )
        except BadInput:
            continue
