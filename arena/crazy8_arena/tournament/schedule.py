"""The matches of a tournament. They follow from these few numbers and the seed, and never from the workers.

Stored tournaments resume, and exports are verified, by building the schedule again. So what format 1 yields,
here and in `tables`, is fixed; only the choice of `deals_per_match` for a new tournament may change.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.tournament.seating import choose_tables, circles

SCHEDULE_FORMAT = 1
MAX_GAMES = 20_000_000
MAX_MATCHES = 200_000
NEW, OLD = 0, 1
"""The first two entrants of a comparison."""


class Match(NamedTuple):
    number: int
    variant: str
    seating: tuple[int, ...]
    """The entrant in each seat."""
    deals: range
    first_game: int


@dataclass(frozen=True)
class Schedule:
    bots: int
    variants: tuple[str, ...]
    players: tuple[int, ...]
    deals: int
    deals_per_match: int
    tables: int | None = None
    gauntlet: tuple[int, ...] = ()
    """Entrants that each meet the same tables of the others, from the same seats, and never each other."""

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
                    seating = tuple(table[circle[(seat + turn) % size]] for seat in range(size))
                    yield Match(number, variant, seating, share[stage], first_game)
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


@dataclass(frozen=True)
class StagedSchedule(Schedule):
    """A comparison's. A stage plays one block of deals at every table, from every seat, and is a third as long as all
    before it: few bots are started, yet little is played past the decision. Lowering `deals` to the end of a stage
    leaves the stages up to there as they were.
    """

    field: int = 0
    """How many of the entrants after NEW and OLD are not just there to fill a large table."""
    first_stage: int = 50

    def table_count(self, size: int) -> int:
        possible = math.comb(len(self._rivals(size)), size - 1)
        return 2 * min(possible, self.tables or possible) if self.gauntlet else 1

    @property
    def match_count(self) -> int:
        in_a_stage = len(self.variants) * sum(self.table_count(size) * size for size in self.players)
        return in_a_stage * sum(1 for _ in self._blocks())

    def matches(self, seed: str) -> Iterator[Match]:
        return itertools.chain.from_iterable(self.stages(seed))

    def stages(self, seed: str) -> Iterator[list[Match]]:
        """The order round a table changes from stage to stage."""
        tables = {size: self._tables(size, seed) for size in self.players}
        number = first_game = 0
        for stage, block in enumerate(self._blocks()):
            matches = []
            for variant, size in itertools.product(self.variants, self.players):
                circle = circles(size)[stage % len(circles(size))]
                for table, turn in itertools.product(tables[size], range(size)):
                    seating = tuple(table[circle[(seat + turn) % size]] for seat in range(size))
                    matches.append(Match(number, variant, seating, block, first_game))
                    number, first_game = number + 1, first_game + len(block)
            yield matches

    def _blocks(self) -> Iterator[range]:
        done = 0
        while done < self.deals:
            length = max(self.first_stage, min(done // 3, self.deals_per_match))
            yield range(done, done := min(done + length, self.deals))

    def _rivals(self, size: int) -> range:
        return range(OLD + 1, OLD + 1 + max(self.field, size - 1))

    def _tables(self, size: int, seed: str) -> list[tuple[int, ...]]:
        if not self.gauntlet:
            return [(NEW, OLD)]
        others = choose_tables(self._rivals(size), size - 1, self.tables, seed)
        return [(bot, *rest) for rest in others for bot in self.gauntlet]


def read_schedule(stored: Mapping[str, Any]) -> Schedule:
    """From its fields as JSON holds them. Other keys are ignored."""
    kind = StagedSchedule if "first_stage" in stored else Schedule
    known = {field.name: stored[field.name] for field in fields(kind) if field.name in stored}
    values: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in known.items()}
    return kind(**values)


def usual_deals_per_match(games: int) -> int:
    """Long enough to repay starting the bots; short enough to share among workers and lose little in a crash."""
    return min(max(-(-games // 8), 250), 2500)


def _split(deals: range, parts: int) -> list[range]:
    return [deals[len(deals) * part // parts : len(deals) * (part + 1) // parts] for part in range(parts)]
