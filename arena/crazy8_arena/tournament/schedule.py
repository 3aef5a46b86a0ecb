"""The heats of a tournament. They follow from these few numbers and the seed, and never from the workers.

In format 2 each table has deals of its own, and matches share processes. In format 1 all tables play the same deals,
so each match is a heat. Stored tournaments resume, and exports are verified, by building the schedule again. So what
a format yields, here and in `seating` and `heats`, is fixed; only the numbers chosen for a new tournament may change.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field

from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.match.job import Sitting
from crazy8_arena.tournament.config import MAX_BOTS, MAX_DEALS, MAX_DEALS_PER_MATCH, MAX_TABLES
from crazy8_arena.tournament.heats import MOST_GAMES, MOST_PROCESSES, HeatLimits, pack
from crazy8_arena.tournament.seating import (
    Seated,
    by_groups,
    choose_tables,
    circles,
    part,
    sample_in_cohorts,
    split,
    turned,
)
from crazy8_arena.tournament.variants import MAX_VARIANTS
from crazy8_sdk.game.table import MAX_PLAYERS, MIN_PLAYERS

SCHEDULE_FORMATS = (1, 2)
MAX_GAMES = 20_000_000
MAX_MATCHES = 200_000


class Match(NamedTuple):
    number: int
    variant: str
    seating: tuple[int, ...]
    """The entrant in each seat."""
    deals: range
    first_game: int
    params: Sequence[Mapping[str, float]] = ()
    """By seat, if the format tries values in place of the bots' own."""

    @property
    def games(self) -> range:
        return range(self.first_game, self.first_game + len(self.deals))


Heat = tuple[Match, ...]
"""Matches of one variant and table size that share processes. It is played, retried and stored as a whole."""


class _Draw(NamedTuple):
    cohorts: list[list[tuple[Seated, int]]]
    """Tables that may share processes, each with the number of its deals' block."""
    group: Callable[[int], int]


@dataclass(frozen=True)
class Schedule:
    """The bounds are for schedules that are read from a file."""

    bots: Annotated[int, Field(ge=2, le=MAX_BOTS + MAX_PLAYERS)]
    variants: Annotated[tuple[str, ...], Field(min_length=1, max_length=MAX_VARIANTS)]
    players: Annotated[tuple[Annotated[int, Field(ge=MIN_PLAYERS, le=MAX_PLAYERS)], ...], Field(min_length=1)]
    deals: Annotated[int, Field(ge=1, le=MAX_DEALS)]
    deals_per_match: Annotated[int, Field(ge=1, le=MAX_DEALS_PER_MATCH)]
    tables: Annotated[int, Field(ge=1, le=MAX_TABLES)] | None = None
    gauntlet: tuple[int, ...] = ()
    """Entrants that each meet the same tables of the others, from the same seats, and never each other."""
    heats: HeatLimits | None = None
    paired: bool = True
    """Whether the gauntlet's entrants also get the same deals, so that their results can be subtracted."""

    @property
    def format(self) -> int:
        return 2 if self.heats else 1

    @property
    def written(self) -> dict[str, Any]:
        """As plans and exports hold it."""
        later = () if self.heats else ("heats", "paired", "deals_apart")
        return {"format": self.format} | {name: value for name, value in asdict(self).items() if name not in later}

    def table_count(self, size: int) -> int:
        rivals = self.bots - len(self.gauntlet)
        possible = math.comb(rivals, size - 1) if self.gauntlet else math.comb(rivals, size)
        return min(possible, self.tables or possible) * max(1, len(self.gauntlet))

    @property
    def games(self) -> int:
        return len(self.variants) * self.deals * sum(self.table_count(size) * size for size in self.players)

    @property
    def match_count(self) -> int:
        blocks = {size: sum(map(self._block_count, self._shares(size))) for size in self.players}
        return len(self.variants) * sum(self.table_count(size) * size * blocks[size] for size in self.players)

    @property
    def longest(self) -> Self:
        """The most that results could make of it, which is what quotas hold it to."""
        return self

    @property
    def heats_in_sequence(self) -> int:
        """How many heats must wait for one another, however many workers there are."""
        return 1

    @property
    def is_sound(self) -> bool:
        """Whether an arena could have made it."""
        distinct = all(len(set(items)) == len(items) for items in (self.gauntlet, self.variants, self.players))
        return distinct and all(0 <= bot < self.bots for bot in self.gauntlet)

    def check(self) -> None:
        """Refuse a schedule that cannot be played or is too large, without building it."""
        for size in self.players:
            seatable = self.bots - max(0, len(self.gauntlet) - 1)
            if seatable < size:
                raise BadInput(f"a table of {size} needs at least {size} bots, but there are only {seatable}")
            needed = math.ceil((self.bots - 1) / (size - 1))
            if self.tables and not self.gauntlet and self.tables < needed:
                raise BadInput(
                    f"{self.tables} tables of {size} cannot link {self.bots} bots into one ranking; "
                    f"set tables to at least {needed}"
                )
        advice = "play fewer deals or variants, or a sample of the tables with `tables = N`"
        if self.games > MAX_GAMES:
            raise OverLimit(f"that is {self.games:,} games, and the limit is {MAX_GAMES:,}; {advice}")
        if self.match_count > MAX_MATCHES:
            raise OverLimit(f"that is {self.match_count:,} matches, and the limit is {MAX_MATCHES:,}; {advice}")

    def heats_for(self, seed: str) -> Iterator[Heat]:
        """In stages that each visit every table and seating, so that an unfinished tournament is still even."""
        return numbered(self._in_heats(seed, self.heats) if self.heats else self._singly(seed))

    def matches(self, seed: str) -> Iterator[Match]:
        return itertools.chain.from_iterable(self.heats_for(seed))

    def _singly(self, seed: str) -> Iterator[tuple[str, Sequence[Sitting]]]:
        tables = {size: self._tables(size, seed) for size in self.players}
        for stage, variant, size in itertools.product(range(self._stage_count), self.variants, self.players):
            blocks = self._blocks(size, stage)
            for table in tables[size]:
                yield from ((variant, [sitting]) for sitting in sittings(table, blocks))

    def _tables(self, size: int, seed: str) -> list[Seated]:
        if not self.gauntlet:
            return choose_tables(self._field, size, self.tables, seed)
        return [
            (bot, *rest) for rest in choose_tables(self._field, size - 1, self.tables, seed) for bot in self.gauntlet
        ]

    def _in_heats(self, seed: str, limits: HeatLimits) -> Iterator[tuple[str, Sequence[Sitting]]]:
        drawn = {size: self._draw(size, seed, limits) for size in self.players}
        for stage, size in itertools.product(range(self._stage_count), self.players):
            (cohorts, group), blocks = drawn[size], self._blocks(size, stage)
            for cohort in cohorts:
                its = [each for table, at in cohort for each in sittings(table, blocks, at * self.deals)]
                yield from itertools.product(self.variants, pack(its, limits, group))

    def _draw(self, size: int, seed: str, limits: HeatLimits) -> _Draw:
        field, seats = self._field, size - bool(self.gauntlet)
        # Groups are as large as one heat has use for, so that every bot's turn comes soon.
        length = min(self.deals_per_match, max(map(len, self._shares(size))))
        useful = range(2, limits.processes // size + 1)
        members = max(
            (n for n in useful if math.perm(n, size) * length <= 2 * limits.games_per_start * size * n), default=1
        )
        groups = split(range(len(field)), math.ceil(len(field) / members))
        group = {field[at]: number for number, its in enumerate(groups) for at in its} | dict.fromkeys(
            self.gauntlet, -1
        )
        if self.tables is None or self.tables >= math.comb(len(field), seats):
            cohorts = by_groups(itertools.combinations(field, seats), group.__getitem__)
        elif sample := sample_in_cohorts(field, seats, self.tables, seed, MOST_PROCESSES // size):
            cohorts, group = sample, dict.fromkeys(group, 0)
        else:
            thin = choose_tables(field, seats, self.tables, seed)
            cohorts = [thin[at : at + members] for at in range(0, len(thin), members)]
        number = {table: at for at, table in enumerate(sorted(itertools.chain.from_iterable(cohorts)))}
        return _Draw([its for cohort in cohorts for its in self._with_gauntlet(cohort, number)], group.__getitem__)

    def _with_gauntlet(self, cohort: list[Seated], number: Mapping[Seated, int]) -> list[list[tuple[Seated, int]]]:
        if not self.gauntlet:
            return [[(table, number[table]) for table in cohort]]
        if self.paired:  # an opponent's process may not meet two of them, for it would know the deal
            return [[((bot, *rest), number[rest]) for rest in cohort] for bot in self.gauntlet]
        count = len(self.gauntlet)
        return [[((bot, *rest), number[rest] * count + at) for rest in cohort for at, bot in enumerate(self.gauntlet)]]

    @property
    def _field(self) -> list[int]:
        return [bot for bot in range(self.bots) if bot not in self.gauntlet]

    @property
    def _stage_count(self) -> int:
        return max(self._block_count(share) for size in self.players for share in self._shares(size))

    def _blocks(self, size: int, stage: int) -> list[tuple[Seated, range]]:
        """Each order round the table that plays in the stage, with its deals."""
        shares = zip(circles(size), self._shares(size), strict=True)
        return [(circle, part(deals, stage, n)) for circle, deals in shares if stage < (n := self._block_count(deals))]

    def _shares(self, size: int) -> list[range]:
        """The deals that each order round the table plays."""
        return split(range(self.deals), len(circles(size)))

    def _block_count(self, share: range) -> int:
        return math.ceil(len(share) / self.deals_per_match)


def sittings(table: Seated, blocks: Iterable[tuple[Seated, range]], first_deal: int = 0) -> Iterator[Sitting]:
    """Each order's deals from every seat, counted from the table's first deal."""
    for circle, deals in blocks:
        own = range(first_deal + deals.start, first_deal + deals.stop)
        yield from (Sitting(turned(table, circle, turn), own) for turn in range(len(table)))


def numbered(heats: Iterable[tuple[str, Sequence[Sitting]]], after: Match | None = None) -> Iterator[Heat]:
    """Takes each heat's variant and sittings."""
    number, first_game = (after.number + 1, after.games.stop) if after else (0, 0)
    for variant, its in heats:
        heat = []
        for seating, deals in its:
            heat.append(Match(number, variant, seating, deals, first_game))
            number, first_game = number + 1, first_game + len(deals)
        yield tuple(heat)


def sized(schedule: Schedule, deals_per_match: int | None = None, same_deals: bool = False) -> Schedule:
    """The schedule with the size of its matches and heats settled, once it is known to be playable.

    Both are long enough to repay starting the bots, and short enough to share among workers and lose little in a
    crash. Whoever asks for short matches wants short work, so that also bounds the games of a heat.
    """
    games = schedule.games
    limits = HeatLimits(games=deals_per_match or MOST_GAMES, games_per_start=min(max(games // 45, 40), 500))
    usual = min(max(-(-games // 8), 250), 2500)
    schedule = replace(schedule, deals_per_match=deals_per_match or usual, heats=None if same_deals else limits)
    schedule.check()
    return schedule
