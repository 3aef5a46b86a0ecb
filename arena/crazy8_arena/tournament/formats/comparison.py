"""Is NEW better than OLD? They play in stages until `compare` can tell."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from crazy8_arena.compare import METHOD, NEW, OLD
from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.match.job import Sitting
from crazy8_arena.match.played import Played
from crazy8_arena.names import EVERY_BOT, key
from crazy8_arena.tournament.formats.base import Arrangement, Request, StagedFormat, versus
from crazy8_arena.tournament.heats import MOST_GAMES, HeatLimits, pack
from crazy8_arena.tournament.schedule import MAX_GAMES, MAX_MATCHES, Heat, Schedule, numbered, sittings
from crazy8_arena.tournament.seating import Seated, choose_tables, circles
from crazy8_sdk.client import results
from crazy8_sdk.client.convert import plain, read
from crazy8_sdk.v1 import arena_pb2

if TYPE_CHECKING:
    from crazy8_arena.compare.judge import Judge

USUAL_MARGIN = 1.0
USUAL_MAX_DEALS = 50_000
USUAL_TABLES = 10
_LONGEST_MATCH = 2500


@dataclass(frozen=True)
class Terms:
    """When a comparison stops."""

    margin: Annotated[float, Field(ge=0, le=100)]
    max_deals: Annotated[int, Field(ge=1)]
    method: int = METHOD


@dataclass(frozen=True)
class StagedSchedule(Schedule):
    """A stage plays one block of deals at every table, from every seat, and is a third as long as all before it:
    few bots are started, yet little is played past the decision. Lowering `deals` to the end of a stage leaves the
    stages up to there as they were.
    """

    field: Annotated[int, Field(ge=0)] = 0
    """How many of the entrants after NEW and OLD are not just there to fill a large table."""
    first_stage: Annotated[int, Field(ge=1)] = 50
    deals_apart: Annotated[int, Field(ge=0)] = 0
    """From one table's first deal to the next one's. It stays when `deals` is lowered."""

    def table_count(self, size: int) -> int:
        possible = math.comb(len(self._rivals(size)), size - 1)
        return 2 * min(possible, self.tables or possible) if self.gauntlet else 1

    @property
    def match_count(self) -> int:
        in_a_stage = len(self.variants) * sum(self.table_count(size) * size for size in self.players)
        return in_a_stage * sum(1 for _ in self._stage_deals())

    @property
    def is_sound(self) -> bool:
        head_to_head = (self.bots, self.players, self.gauntlet) == (2, (2,), ())
        against_field = (self.gauntlet, self.bots) == ((NEW, OLD), 2 + len(self._rivals(max(self.players))))
        own_deals = not self.heats or self.deals_apart >= self.deals
        return super().is_sound and (head_to_head or against_field) and own_deals

    def heats_for(self, seed: str) -> Iterator[Heat]:
        return itertools.chain.from_iterable(self.stages(seed))

    def stages(self, seed: str) -> Iterator[list[Heat]]:
        tables = {size: self._tables(size, seed) for size in self.players}
        last = None
        for stage in self._unnumbered(tables):
            heats = list(numbered(stage, last))
            last = heats[-1][-1]
            yield heats

    def _unnumbered(self, tables: Mapping[int, list[Seated]]) -> Iterator[Iterator[tuple[str, Sequence[Sitting]]]]:
        return (self._stage(tables, stage, deals) for stage, deals in enumerate(self._stage_deals()))

    def _stage(
        self, tables: Mapping[int, list[Seated]], stage: int, deals: range
    ) -> Iterator[tuple[str, Sequence[Sitting]]]:
        """The order round a table changes from stage to stage."""
        for variant, size in itertools.product(self.variants, self.players):
            block = [(circles(size)[stage % len(circles(size))], deals)]
            if not self.heats:
                yield from ((variant, [sitting]) for table in tables[size] for sitting in sittings(table, block))
                continue
            for bot in (NEW, OLD):  # apart, because they get the same deals
                own = enumerate(table for table in tables[size] if table[0] == bot)
                its = [sitting for at, table in own for sitting in sittings(table, block, at * self.deals_apart)]
                yield from ((variant, heat) for heat in pack(its, self.heats))

    def _stage_deals(self) -> Iterator[range]:
        done = 0
        while done < self.deals:
            length = max(self.first_stage, min(done // 3, self.deals_per_match))
            yield range(done, done := min(done + length, self.deals))

    def _rivals(self, size: int) -> range:
        return range(OLD + 1, OLD + 1 + max(self.field, size - 1))

    def _tables(self, size: int, seed: str) -> list[Seated]:
        if not self.gauntlet:
            return [(NEW, OLD)]
        others = choose_tables(self._rivals(size), size - 1, self.tables, seed)
        return [(bot, *rest) for rest in others for bot in self.gauntlet]


class Comparison(StagedFormat):
    NAME = "comparison"
    SCHEDULE = StagedSchedule
    TERMS = Terms
    METHOD = METHOD
    REPEATS_BOTS = PRIVATE = True

    @classmethod
    def arrange(cls, request: Request) -> Arrangement:
        """The bots are NEW, OLD and any field."""
        config, options = request.config, request.options
        if len(config.bots) < 2 or EVERY_BOT in map(key, config.bots[:2]):
            raise BadInput("a comparison begins with two single bots, the new and the old")
        if config.gauntlet or config.deals_per_match:
            raise BadInput("a comparison makes its own schedule, so it takes neither gauntlet nor deals_per_match")
        margin = options.margin if options and options.HasField("margin") else USUAL_MARGIN
        if not 0 <= margin <= 100:
            raise BadInput(f"the margin is in points of win rate, from 0 to 100, not {margin:g}")
        entrants, schedule = seated(request)
        if short := request.longest_match:
            schedule = replace(schedule, deals_per_match=short, first_stage=min(short, schedule.first_stage))
        if "deals" not in config.model_fields_set:
            schedule = _with_usual_length(schedule, *request.allowance)
        if schedule.gauntlet and not config.same_deals:
            schedule = replace(schedule, heats=HeatLimits(games=short or MOST_GAMES), deals_apart=schedule.deals)
        if schedule.games > MAX_GAMES or schedule.match_count > MAX_MATCHES:
            raise OverLimit(
                f"that could take {schedule.games:,} games in {schedule.match_count:,} matches, and the limits are "
                f"{MAX_GAMES:,} and {MAX_MATCHES:,}; lower --max-deals, or play fewer variants or tables"
            )
        return Arrangement(entrants, schedule, Terms(margin, schedule.deals), versus(request.names[:2]))

    @classmethod
    def new_values(cls, options: Any) -> Mapping[str, float]:
        return dict(options.params) if options else {}

    @classmethod
    def as_planned(cls, schedule: Any, terms: Any) -> Any:
        return replace(schedule, deals=terms.max_deals)

    def stages(self) -> Iterator[list[Heat]]:
        yield from self.schedule.stages(self.seed)

    def judge(self, stage: Sequence[Played]) -> None:
        self._judge.add(stage)
        if self._judge.verdict != "undecided":  # from here on it is a whole tournament of this many deals
            self.decided, self.schedule = True, replace(self.schedule, deals=self._judge.deals)

    def outcome(self, tournament: str, bots: Sequence[str]) -> bytes:
        result = self._judge.result(tournament, bots, self.terms.max_deals)
        return arena_pb2.Comparison(**plain(result)).SerializeToString()

    @classmethod
    def describe(cls, outcome: bytes) -> dict[str, Any]:
        return {"comparison": read(results.Comparison, arena_pb2.Comparison.FromString(outcome))}

    @cached_property
    def _judge(self) -> Judge:
        from crazy8_arena.compare.judge import Judge  # it loads NumPy, which most commands need not wait for

        return Judge(self.terms.margin, self.schedule.variants, self.schedule.players, self.rules)


def seated(request: Request) -> tuple[list[int], StagedSchedule]:
    """The field is OLD unless given, and is repeated to fill the largest table."""
    config, field = request.config, range(OLD + 1, len(request.names))
    schedule = StagedSchedule(2, request.variants, config.sizes, config.deals, _LONGEST_MATCH)
    if not field and config.sizes == (2,):
        return [NEW, OLD], schedule
    field = field or range(OLD, OLD + 1)
    entrants = [NEW, OLD, *itertools.islice(itertools.cycle(field), max(len(field), max(config.sizes) - 1))]
    tables = config.tables or USUAL_TABLES
    return entrants, replace(schedule, bots=len(entrants), tables=tables, gauntlet=(NEW, OLD), field=len(field))


def _with_usual_length(schedule: StagedSchedule, games: int, matches: int) -> StagedSchedule:
    """The usual most deals, or as many as fit in so many games and matches."""

    def too_long(deals: int) -> bool:
        tried = replace(schedule, deals=deals)
        return tried.games > min(games, MAX_GAMES) or tried.match_count > min(matches, MAX_MATCHES)

    fitting = bisect.bisect(range(1, USUAL_MAX_DEALS + 1), False, key=too_long)
    return replace(schedule, deals=max(fitting, schedule.first_stage))
