"""Who sits with whom, and in what order. Bots are numbers here."""

from __future__ import annotations

import itertools
import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, reduce
from hashlib import sha256

Seated = tuple[int, ...]

# So that a bot's rating does not rest on the few bots of one cohort.
_LEAST_PASSES = 3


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


def choose_tables(bots: Sequence[int], size: int, most: int | None, seed: str) -> list[Seated]:
    """Every set of `size` bots, or a balanced sample of `most` of them."""
    if most is None or most >= math.comb(len(bots), size):
        return list(itertools.combinations(bots, size))
    shuffled = _shuffled(bots, size, seed)
    sample = _Sample(shuffled, size)
    for _ in range(most):
        sample.add(shuffled)
    return _evened(sample.tables, shuffled)


def _shuffled(bots: Sequence[int], size: int, seed: str) -> list[int]:
    return sorted(bots, key=lambda bot: sha256(f"tables/{seed}/{size}/{bot}".encode()).digest())


def sample_in_cohorts(bots: Sequence[int], size: int, most: int, seed: str, members: int) -> list[list[Seated]] | None:
    """A balanced sample in which each list of tables is drawn from about `members` bots, or `None` if it is too thin.

    In each of several passes the bots are parted into cohorts that have met little, and each cohort gets its share.
    """
    if not 1 < size < members or most * size < 2 * _LEAST_PASSES * len(bots):
        return None
    shuffled, count = _shuffled(bots, size, seed), max(1, round(len(bots) / members))
    sample, lengths = _Sample(shuffled, size), list[int]()
    passes = max(_LEAST_PASSES, math.ceil(most / (count * math.comb(len(bots) // count, size))))
    while left := most - len(sample.tables):
        share, free = math.ceil(left / passes), shuffled
        for places in split(range(len(bots)), count):
            cohort = sample.strangers(free, len(places))
            free = [bot for bot in free if bot not in cohort]
            wanted = share * places.stop // len(bots) - share * places.start // len(bots)
            lengths.append(sum(sample.add(list(cohort)) for _ in range(wanted)))
        if len(sample.tables) == most - left:  # these cohorts have no new table
            lengths.append(sample.add(shuffled))
        passes = max(1, passes - 1)
    tables = _evened(sample.tables, shuffled)
    stops = itertools.accumulate(lengths)
    cohorts = [tables[stop - length : stop] for stop, length in zip(stops, lengths, strict=True) if length]
    return cohorts if _links(tables, bots) else None


def by_groups(tables: Iterable[Seated], group: Callable[[int], int]) -> list[list[Seated]]:
    """Together, the tables whose bots come from the same groups. They are listed in rounds that seat a group once."""
    cohorts: dict[tuple[int, ...], list[Seated]] = defaultdict(list)
    for table in tables:
        cohorts[tuple(map(group, table))].append(table)
    busy: dict[int, int] = defaultdict(int)  # by group, a bit for each round
    rounds = {}
    for groups in sorted(cohorts, key=lambda groups: -len(set(groups))):
        taken = reduce(operator.or_, (busy[one] for one in groups))
        rounds[groups] = first_free = ~taken & taken + 1
        for one in groups:
            busy[one] |= first_free
    return [cohorts[groups] for groups in sorted(rounds, key=rounds.__getitem__)]


def split(items: range, parts: int) -> list[range]:
    return [part(items, at, parts) for at in range(parts)]


def part(items: range, at: int, parts: int) -> range:
    return items[len(items) * at // parts : len(items) * (at + 1) // parts]


def _links(tables: Sequence[Seated], bots: Sequence[int]) -> bool:
    """Whether every bot can be reached from every other, through the bots that they meet."""
    linked, before = {bots[0]}, 0
    while len(linked) > before:
        before = len(linked)
        linked.update(*(table for table in tables if not linked.isdisjoint(table)))
    return len(linked) == len(bots)


class _Sample:
    """Greedy: the bots that have played least, from groups not yet joined, that have met least."""

    def __init__(self, bots: list[int], size: int) -> None:
        self.tables: list[Seated] = []
        self._size = size
        self._played = dict.fromkeys(bots, 0)
        self._met: dict[int, Counter[int]] = {bot: Counter() for bot in bots}
        self._group = {bot: bot for bot in bots}
        self._chosen: set[Seated] = set()

    def strangers(self, free: list[int], count: int) -> Seated:
        seated: Seated = ()
        while len(seated) < count:
            met = self._meetings(seated)
            seated += (min((bot for bot in free if bot not in seated), key=met.__getitem__),)
        return seated

    def add(self, bots: list[int]) -> bool:
        """Whether there was a new table of these bots."""
        table = next((table for table in self._candidates((), bots) if table not in self._chosen), None)
        if table is None:
            return False
        self.tables.append(table)
        self._chosen.add(table)
        joined = {self._group[bot] for bot in table}
        self._group = {bot: min(joined) if group in joined else group for bot, group in self._group.items()}
        for bot in table:
            self._played[bot] += 1
            self._met[bot].update(table)
        return True

    def _meetings(self, seated: Seated) -> Counter[int]:
        met: Counter[int] = Counter()
        for bot in seated:
            met.update(self._met[bot])
        return met

    def _candidates(self, seated: Seated, free: list[int]) -> Iterator[Seated]:
        if len(seated) == self._size:
            yield tuple(sorted(seated))
            return
        groups, met = {self._group[bot] for bot in seated}, self._meetings(seated)
        best = sorted(free, key=lambda bot: (self._played[bot], self._group[bot] in groups, met.get(bot, 0)))
        for index in range(len(best) - (self._size - len(seated)) + 1):
            yield from self._candidates((*seated, best[index]), best[index + 1 :])


def _evened(tables: list[Seated], bots: list[int]) -> list[Seated]:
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
