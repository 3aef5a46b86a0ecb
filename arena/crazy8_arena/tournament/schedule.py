"""The matches of a tournament. They follow from these few numbers and the seed, and never from the workers.

Stored tournaments resume, and exports are verified, by building the schedule again. So what format 1 yields,
here and in `seating`, is fixed; only the choice of `deals_per_match` for a new tournament may change.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

from pydantic import Field

from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.tournament.config import MAX_BOTS, MAX_DEALS, MAX_DEALS_PER_MATCH, MAX_TABLES
from crazy8_arena.tournament.seating import choose_tables, circles, turned
from crazy8_arena.tournament.variants import MAX_VARIANTS
from crazy8_sdk.game.table import MAX_PLAYERS, MIN_PLAYERS

SCHEDULE_FORMATS = (1,)
MAX_GAMES = 20_000_000
MAX_MATCHES = 200_000


class Match(NamedTuple):
    number: int
    variant: str
    seating: tuple[int, ...]
    """The entrant in each seat."""
    deals: range
    first_game: int

    @property
    def games(self) -> range:
        return range(self.first_game, self.first_game + len(self.deals))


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
    format: int = SCHEDULE_FORMATS[-1]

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

    def matches(self, seed: str) -> Iterator[Match]:
        """In stages that each visit every table and seating, so that an unfinished tournament is still even."""
        tables = {size: self._tables(size, seed) for size in self.players}
        blocks = {size: [_split(share, self._block_count(share)) for share in self._shares(size)] for size in tables}
        stages = max(len(share) for shares in blocks.values() for share in shares)
        number = first_game = 0
        for stage, variant, size in itertools.product(range(stages), self.variants, self.players):
            for table, (circle, share) in itertools.product(
                tables[size], zip(circles(size), blocks[size], strict=True)
            ):
                for turn in range(size) if stage < len(share) else ():
                    yield Match(number, variant, turned(table, circle, turn), share[stage], first_game)
                    number, first_game = number + 1, first_game + len(share[stage])

    def _tables(self, size: int, seed: str) -> list[tuple[int, ...]]:
        rivals = [bot for bot in range(self.bots) if bot not in self.gauntlet]
        if not self.gauntlet:
            return choose_tables(rivals, size, self.tables, seed)
        return [(bot, *rest) for rest in choose_tables(rivals, size - 1, self.tables, seed) for bot in self.gauntlet]

    def _shares(self, size: int) -> list[range]:
        """The deals that each order round the table plays."""
        return _split(range(self.deals), len(circles(size)))

    def _block_count(self, share: range) -> int:
        return math.ceil(len(share) / self.deals_per_match)


def sized(schedule: Schedule, deals_per_match: int | None) -> Schedule:
    """The schedule with its match length settled, once it is known to be playable."""
    # Long enough to repay starting the bots; short enough to share among workers and lose little in a crash.
    usual = min(max(-(-schedule.games // 8), 250), 2500)
    schedule = replace(schedule, deals_per_match=deals_per_match or usual)
    schedule.check()
    return schedule


def _split(deals: range, parts: int) -> list[range]:
    return [deals[len(deals) * part // parts : len(deals) * (part + 1) // parts] for part in range(parts)]
