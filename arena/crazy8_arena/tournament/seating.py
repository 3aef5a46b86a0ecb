"""Who sits with whom, and in what order. Bots are numbers here."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256


@cache
def circles(size: int) -> tuple[tuple[int, ...], ...]:
    """Orders round a table in which everyone follows everyone else equally often.

    Walecki's construction: player 0 stays, and a zigzag through the others is turned step by step, both ways.
    """
    others = size - 1
    zigzag = [(step + 1) // 2 * (1 if step % 2 else -1) for step in range(others)]
    paths = [[1 + (turn + offset) % others for offset in zigzag] for turn in range(others)]
    return tuple(dict.fromkeys((0, *way) for path in paths for way in (path, path[::-1])))


def turned(table: Sequence[int], circle: Sequence[int], turn: int) -> tuple[int, ...]:
    """The bot in each seat, once the table has been put in that order and has moved on by so many seats."""
    return tuple(table[at] for at in (*circle[turn:], *circle[:turn]))


def choose_tables(bots: Sequence[int], size: int, most: int | None, seed: str) -> list[tuple[int, ...]]:
    """Every set of `size` bots, or a balanced sample of `most` of them."""
    if most is None or most >= math.comb(len(bots), size):
        return list(itertools.combinations(bots, size))
    shuffled = sorted(bots, key=lambda bot: sha256(f"tables/{seed}/{size}/{bot}".encode()).digest())
    sample = _Sample(shuffled, size)
    return _evened([sample.add() for _ in range(most)], shuffled)


class _Sample:
    """Greedy: the bots that have played least, from groups not yet joined, that have met least."""

    def __init__(self, bots: list[int], size: int) -> None:
        self._bots = bots
        self._size = size
        self._played = dict.fromkeys(bots, 0)
        self._met: dict[int, Counter[int]] = {bot: Counter() for bot in bots}
        self._group = {bot: bot for bot in bots}
        self._chosen: set[tuple[int, ...]] = set()

    def add(self) -> tuple[int, ...]:
        table = next(table for table in self._candidates((), self._bots) if table not in self._chosen)
        self._chosen.add(table)
        joined = {self._group[bot] for bot in table}
        self._group = {bot: min(joined) if group in joined else group for bot, group in self._group.items()}
        for bot in table:
            self._played[bot] += 1
            self._met[bot].update(table)
        return table

    def _candidates(self, seated: tuple[int, ...], free: list[int]) -> Iterator[tuple[int, ...]]:
        if len(seated) == self._size:
            yield tuple(sorted(seated))
            return
        groups = {self._group[bot] for bot in seated}
        met: Counter[int] = Counter()
        for bot in seated:
            met.update(self._met[bot])
        best = sorted(free, key=lambda bot: (self._played[bot], self._group[bot] in groups, met.get(bot, 0)))
        for index in range(len(best) - (self._size - len(seated)) + 1):
            yield from self._candidates((*seated, best[index]), best[index + 1 :])


def _evened(tables: list[tuple[int, ...]], bots: list[int]) -> list[tuple[int, ...]]:
    """The last bots to be seated may already have met. Give them others' seats, until counts differ by at most one."""
    played = Counter(dict.fromkeys(bots, 0))
    played.update(bot for table in tables for bot in table)
    while played[most := max(bots, key=played.__getitem__)] - played[least := min(bots, key=played.__getitem__)] > 1:
        # `most` has more tables without `least` than the other way round, so some exchange makes a new table.
        exchanges = (
            (at, tuple(sorted({*table, least} - {most})))
            for at, table in reversed(list(enumerate(tables)))
            if most in table and least not in table
        )
        at, table = next((at, table) for at, table in exchanges if table not in tables)
        tables[at] = table
        played.update({most: -1, least: 1})
    return tables
