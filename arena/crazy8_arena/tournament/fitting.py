"""Choosing deals and tables to fit a length of time."""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.text import duration
from crazy8_arena.tournament.config import MAX_DEALS, MAX_TABLES, TournamentConfig

_STEPS = (10, 12, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90)
_ROUND_NUMBERS = sorted({step * 10**power // 10 for step in _STEPS for power in range(7)})
# More tables are better evidence, until starting their bots takes this share of the time.
_MOST_STARTING = 1 / 3


class Cost(NamedTuple):
    seconds: float
    starting: float
    """The share of the work that is starting bots."""


class _Size(NamedTuple):
    deals: int
    tables: int | None


def smallest(config: TournamentConfig, bots: int) -> TournamentConfig:
    """The least that `fit` may choose. Without a `time`, that is `config` itself."""
    if not config.time:
        return config
    deals, tables = _choices(config, bots)
    return config.model_copy(update=_Size(deals[0], tables[0])._asdict())


def fit(config: TournamentConfig, bots: int, cost: Callable[[TournamentConfig], Cost]) -> TournamentConfig:
    """`config` with whichever of `deals` and `tables` it leaves open. `cost` raises `OverLimit` if one is too large."""
    allowed = config.time
    assert allowed is not None
    deals, tables = _choices(config, bots)

    @cache
    def cost_of(size: _Size) -> Cost:
        try:
            return cost(config.model_copy(update=size._asdict()))
        except OverLimit:
            return Cost(float("inf"), 0)

    def largest(sample: int | None) -> _Size | None:
        fitting = bisect.bisect(deals, allowed, key=lambda number: cost_of(_Size(number, sample)).seconds)
        return _Size(deals[fitting - 1], sample) if fitting else None

    def too_many(sample: int | None) -> bool:
        size = largest(sample)
        return size is None or (len(deals) > 1 and cost_of(size).starting > _MOST_STARTING)

    sample = tables[max(0, bisect.bisect(tables, False, key=too_many) - 1)] if too_many(tables[-1]) else tables[-1]
    if (size := largest(sample)) is None:
        least = duration(cost_of(_Size(deals[0], tables[0])).seconds)
        raise BadInput(f"time: that does not fit in {duration(allowed)}; the least would take about {least}")
    return config.model_copy(update=size._asdict())


def _choices(config: TournamentConfig, bots: int) -> tuple[Sequence[int], Sequence[int | None]]:
    deals = [config.deals] if "deals" in config.model_fields_set else [n for n in _ROUND_NUMBERS if n <= MAX_DEALS]
    # With fewer tables than bots, some bot might meet a single opponent.
    every = max(math.comb(bots, size) for size in config.sizes)
    samples = [n for n in _ROUND_NUMBERS if bots <= n < every and n <= MAX_TABLES]
    return deals, [config.tables] if config.tables else [*samples, None]
