"""Schedules as each format arranges them."""

import random
from dataclasses import replace

from crazy8_arena.bots.params import Parameters
from crazy8_arena.errors import BadInput
from crazy8_arena.tournament.config import TournamentConfig
from crazy8_arena.tournament.formats.base import Request
from crazy8_arena.tournament.formats.registry import FORMATS
from crazy8_arena.tournament.formats.tuning import Tuning
from crazy8_sdk import Param
from crazy8_sdk.v1 import arena_pb2


def arranged(format, bots, gauntlet=(), paired=True, **settings):
    names = [f"bot{number}" for number in range(bots)]
    config = TournamentConfig(bots=names, **settings)
    request = _for_tuning(names, gauntlet, **settings) if format is Tuning else Request(config, names, ("a",), gauntlet)
    return replace(format.arrange(request).schedule, paired=paired)


def _for_tuning(names, gauntlet, deals=8, same_deals=False, deals_per_match=None, **settings):
    """It takes a number of games in place of deals, and a bot with a parameter."""
    if gauntlet:
        raise BadInput("tuning takes no gauntlet")
    config = TournamentConfig(bots=names, **settings)
    options, known = arena_pb2.TuningTerms(games=200 * deals), Parameters({"keep": Param(1.0, 0, 2)}, set())
    return Request(config, names, ("a",), (), options, deals_per_match, parameters=lambda: known)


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
