"""Which values of a bot's parameters play best? Generations of trials search the ranges, and then the values that
they point to are compared with the starting ones, on deals that the search never saw.

The entrants are those of that comparison, and then one for each trial of a generation. The schedule is fixed from the
start; only the values depend on results, and each match is stored with those that it was played with.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from crazy8_arena.compare import NEW, OLD
from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.match.job import Sitting
from crazy8_arena.match.played import Played
from crazy8_arena.names import EVERY_BOT, key
from crazy8_arena.tournament.formats.base import Arrangement, Request, StagedFormat
from crazy8_arena.tournament.formats.comparison import USUAL_MARGIN, StagedSchedule, seated
from crazy8_arena.tournament.heats import MOST_GAMES, HeatLimits, pack
from crazy8_arena.tournament.schedule import MAX_GAMES, MAX_MATCHES, Heat, Match, sittings
from crazy8_arena.tournament.seating import Seated, circles
from crazy8_arena.tune.ranges import Range
from crazy8_sdk.client import results
from crazy8_sdk.client.convert import plain, read
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.params import MAX_PARAMS
from crazy8_sdk.suggest import unknown
from crazy8_sdk.v1 import arena_pb2

if TYPE_CHECKING:
    from crazy8_arena.compare.judge import Judge
    from crazy8_arena.tune.scores import Scorer
    from crazy8_arena.tune.search import Search

USUAL_GAMES = 30_000
MAX_OPPONENTS = 100
TRIALS = 12
_CONFIRMING_SHARE = 0.2
_CONFIRMING_STAGES = 8
_USUAL_GENERATIONS, _MOST_GENERATIONS = 10, 40
_HOW_TO_GIVE_A_RANGE = (
    "write keep = Param(2.0, low=0, high=10) in a Python bot's class, "
    "or keep = { value = 2.0, low = 0, high = 10 } under [params] in bot.toml"
)


@dataclass(frozen=True)
class Terms:
    ranges: Annotated[tuple[Range, ...], Field(min_length=1, max_length=MAX_PARAMS)]
    method: int = 1


@dataclass(frozen=True)
class TuningSchedule(StagedSchedule):
    """`deals` are those of the confirmation, which are numbered first and played last."""

    trials: Annotated[int, Field(ge=4, le=100)] = TRIALS
    """In a generation. They get the same deals, so that they are ranked by their play."""
    generations: Annotated[int, Field(ge=1, le=MAX_MATCHES)] = 1
    trial_deals: Annotated[int, Field(ge=1)] = 1

    @property
    def trial_entrants(self) -> range:
        return range(self.bots - self.trials, self.bots)

    @property
    def seatings(self) -> int:
        """The games in which one trial plays one deal."""
        seats = sum(self.table_count(size) * size for size in self.players)
        return len(self.variants) * (seats // 2 if self.gauntlet else seats)  # half the tables are OLD's

    @property
    def search_matches(self) -> int:
        return self.generations * self.trials * self.seatings

    @property
    def games(self) -> int:
        return self.search_matches * self.trial_deals + super().games

    @property
    def match_count(self) -> int:
        return self.search_matches + super().match_count

    @property
    def heats_in_sequence(self) -> int:
        return self.generations + 1

    @property
    def is_sound(self) -> bool:
        shared = {field.name: getattr(self, field.name) for field in fields(StagedSchedule)}
        confirmation = replace(StagedSchedule(**shared), bots=self.bots - self.trials)
        fresh = self.deals_apart >= self.deals + self.generations * self.trial_deals
        return confirmation.is_sound and bool(self.heats) and fresh

    def _unnumbered(self, tables: Mapping[int, list[Seated]]) -> Iterator[Iterator[tuple[str, Sequence[Sitting]]]]:
        yield from (self._generation(tables, number) for number in range(self.generations))
        yield from super()._unnumbered(tables)

    def _generation(self, tables: Mapping[int, list[Seated]], number: int) -> Iterator[tuple[str, Sequence[Sitting]]]:
        assert self.heats
        first = self.deals + number * self.trial_deals
        for variant, size, trial in itertools.product(self.variants, self.players, self.trial_entrants):
            block = [(circles(size)[number % len(circles(size))], range(first, first + self.trial_deals))]
            own = enumerate((trial, *rest) for bot, *rest in tables[size] if bot == NEW)
            its = [sitting for at, table in own for sitting in sittings(table, block, at * self.deals_apart)]
            yield from ((variant, heat) for heat in pack(its, self.heats))


class Tuning(StagedFormat):
    NAME = "tuning"
    SCHEDULE = TuningSchedule
    TERMS = Terms
    REPEATS_BOTS = PRIVATE = True

    def __init__(self, schedule: TuningSchedule, terms: Terms, seed: str, rules: Mapping[str, Rules]) -> None:
        super().__init__(schedule, terms, seed, rules)
        self._generation = self._faults = 0
        self._best = {each.name: each.start for each in terms.ranges}
        self._confirming: Mapping[str, float] | None = None
        """The values of the confirmation's first match, once that has been added."""

    @classmethod
    def arrange(cls, request: Request) -> Arrangement:
        """The bots are the one to tune, and any opponents."""
        config, (name, *opponents) = request.config, request.names
        if key(config.bots[0] if config.bots else EVERY_BOT) == EVERY_BOT:
            raise BadInput("tuning begins with one single bot")
        for setting in ("gauntlet", "deals", "deals_per_match", "time", "same_deals"):
            if setting in config.model_fields_set and getattr(config, setting):
                raise BadInput(f"tuning makes its own schedule from a number of games, so it takes no {setting}")
        if len(opponents) > MAX_OPPONENTS:
            raise OverLimit(f"that is {len(opponents)} opponents; the limit is {MAX_OPPONENTS}")
        entrants, confirmation = seated(replace(request, names=[name, name, *opponents]))
        games = request.options.games if request.options.HasField("games") else min(USUAL_GAMES, request.allowance[0])
        schedule = _within(games, confirmation, request.longest_match)
        roles = {NEW: "tuned"} | {bot: f"trial {n}" for n, bot in enumerate(schedule.trial_entrants, start=1)}
        entrants = [max(0, at - 1) for at in entrants] + [0] * schedule.trials
        return Arrangement(entrants, schedule, Terms(_ranges(request)), f"tuning {name}", roles)

    def stages(self) -> Iterator[list[Heat]]:
        yield from self.schedule.stages(self.seed)

    def work(self) -> Iterator[Heat | None]:
        """A generation waits for the one before it. The confirmation's stages wait only for the last."""
        schedule, per_generation = self.schedule, self.schedule.trials * self.schedule.seatings
        trying: dict[int, Mapping[str, float]] = {}
        for heat in filter(None, super().work()):
            number = heat[0].number
            while self._generation < min(number // per_generation, schedule.generations):
                yield None
            if number >= schedule.search_matches:
                trying = {NEW: self._confirming or self._best}
            elif number % per_generation == 0:
                trying = dict(zip(schedule.trial_entrants, self._search.ask(), strict=True))
            yield tuple(match._replace(params=tuple(trying.get(bot, {}) for bot in match.seating)) for match in heat)

    def add(self, match: Match, played: Played) -> list[Match]:
        """Nothing is played in vain, so every match is stored at once."""
        if problem := self._wrong_values(played):
            self.objection = self.objection or f"the match that begins with game {match.first_game} {problem}"
        if not self.objection:
            super().add(match, played)
        return [match]

    def judge(self, stage: Sequence[Played]) -> None:
        if self._generation == self.schedule.generations:
            self._judge.add(stage)
            return
        trials = self.schedule.trial_entrants
        values: dict[int, Mapping[str, float]] = {}
        for played in stage:
            values |= dict(zip(played.seating, played.params, strict=True))
            self._faults += sum(
                count for bot, count in zip(played.seating, played.faults, strict=True) if bot in trials
            )
        self._search.tell([values[bot] for bot in trials], self._scorer.scores(stage))
        self._generation += 1
        self._best = self._search.best() if self._generation == self.schedule.generations else self._search.so_far()

    def outcome(self, tournament: str, bots: Sequence[str]) -> bytes:
        schedule = self.schedule
        result = self._judge.result(tournament, bots[: -schedule.trials], schedule.deals)
        found = results.Tuning(
            params=self._confirming or self._best,
            verdict=result.verdict,
            difference=result.difference,
            interval=result.interval,
            bot=bots[OLD],
            ranges=tuple(results.ParamRange(**vars(each)) for each in self.terms.ranges),
            generation=self._generation,
            generations=schedule.generations,
            trials=schedule.trials,
            search_games=self._generation * schedule.trials * schedule.seatings * schedule.trial_deals,
            search_faults=self._faults,
            confirmation=result,
            tournament=tournament,
        )
        return arena_pb2.Tuning(**plain(found)).SerializeToString()

    @classmethod
    def describe(cls, outcome: bytes) -> dict[str, Any]:
        return {"tuning": read(results.Tuning, arena_pb2.Tuning.FromString(outcome))}

    def _wrong_values(self, played: Played) -> str | None:
        ranges = {each.name: each for each in self.terms.ranges}
        if len(played.params) != len(played.seating):
            return "does not give one set of values for each seat"
        for bot, values in zip(played.seating, played.params, strict=True):
            tuned = bot == NEW or bot in self.schedule.trial_entrants
            if values.keys() != (ranges.keys() if tuned else set()):
                return "has other parameters than those that were being tuned"
            if not all(ranges[name].holds(value) for name, value in values.items()):
                return "has a value outside its range"
            if bot == NEW:
                self._confirming = self._confirming or values
                if values != self._confirming:
                    return "confirms other values than the matches before it"
        return None

    # These load NumPy, which most commands need not wait for.

    @cached_property
    def _search(self) -> Search:
        from crazy8_arena.tune.search import Search

        return Search(self.terms.ranges, self.schedule.trials, self.seed)

    @cached_property
    def _scorer(self) -> Scorer:
        from crazy8_arena.tune.scores import Scorer

        return Scorer(self.schedule.trial_entrants, self.rules)

    @cached_property
    def _judge(self) -> Judge:
        from crazy8_arena.compare.judge import Judge

        return Judge(USUAL_MARGIN, self.schedule.variants, self.schedule.players, self.rules)


def _ranges(request: Request) -> tuple[Range, ...]:
    name, known, only = request.names[0], request.parameters(), list(request.options.only)
    ranges = {
        called: Range(called, float(it.default), float(it.low), float(it.high), it.whole, called in known.ranged)
        for called, it in known.params.items()
        if it.low is not None and it.high is not None
    }
    for called in only:
        if called not in known.params:
            raise BadInput(f"{name}: {unknown('parameter', called, known.params)}")
        if called not in ranges:
            raise BadInput(f"{name}: {called} has no range to search; {_HOW_TO_GIVE_A_RANGE}")
    if not ranges:
        raise BadInput(f"{name} has no parameter with a range to search; {_HOW_TO_GIVE_A_RANGE}")
    return tuple(each for called, each in ranges.items() if called in only or not only)


def _within(games: int, confirmation: StagedSchedule, longest_match: int | None) -> TuningSchedule:
    """A larger budget goes in equal measure to more generations and to longer trials."""
    longest = longest_match or confirmation.deals_per_match
    schedule = replace(TuningSchedule(**vars(confirmation)), bots=confirmation.bots + TRIALS, deals_per_match=longest)
    searching, confirming = TRIALS * schedule.seatings, replace(confirmation, deals=1).games  # for each deal
    if games > MAX_GAMES:
        raise OverLimit(f"that is {games:,} games, and the limit is {MAX_GAMES:,}")
    if games < searching + confirming:
        raise BadInput(f"one generation and its confirmation need {searching + confirming:,} games, not {games:,}")
    deals = max(1, int((games - max(confirming, _CONFIRMING_SHARE * games)) // searching))
    wanted = min(_MOST_GENERATIONS, round(_USUAL_GENERATIONS * math.sqrt(games / USUAL_GAMES)), deals)
    generations = max(wanted, math.ceil(deals / longest))
    trial_deals = deals // generations
    left = (games - generations * trial_deals * searching) // confirming
    schedule = replace(
        schedule,
        deals=left,
        first_stage=min(longest, max(schedule.first_stage, math.ceil(left / _CONFIRMING_STAGES))),
        deals_apart=left + generations * trial_deals,
        heats=HeatLimits(games=longest_match or MOST_GAMES),
        generations=generations,
        trial_deals=trial_deals,
    )
    if schedule.match_count > MAX_MATCHES:
        raise OverLimit(
            f"that is {schedule.match_count:,} matches, and the limit is {MAX_MATCHES:,}; "
            "play fewer games, variants or tables"
        )
    return schedule
