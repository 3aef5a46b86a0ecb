"""Bots meet in pairs, and each tie's winner goes on. The order in which they are listed is their seeding."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

from pydantic import Field

from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.match.played import Played
from crazy8_arena.tournament.bracket import Slot, round_count, rounds
from crazy8_arena.tournament.config import MAX_DEALS
from crazy8_arena.tournament.formats.base import Arrangement, Request, StagedFormat
from crazy8_arena.tournament.heats import HeatLimits
from crazy8_arena.tournament.schedule import MAX_GAMES, MAX_MATCHES, Heat, Match, Schedule, numbered, sittings
from crazy8_arena.tournament.seating import split
from crazy8_arena.tournament.tie import TieScore
from crazy8_sdk.client import results
from crazy8_sdk.client.convert import plain, read
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.v1 import arena_pb2

_MOST_PLAYOFFS = 5
_SHORTEST_PLAYOFF = 10
_LONGEST_MATCH = 1000


@dataclass(frozen=True)
class Terms:
    method: int = 1


@dataclass(frozen=True)
class KnockoutSchedule(Schedule):
    """`deals` are those of one tie. A match is a heat, since a tie's two seatings have no process in common."""

    playoff_deals: Annotated[int, Field(ge=1, le=MAX_DEALS)] = _SHORTEST_PLAYOFF
    most_playoffs: Annotated[int, Field(ge=0, le=100)] = _MOST_PLAYOFFS
    """For one tie."""
    playoffs: Annotated[int, Field(ge=0)] = 0
    """How many all the ties have needed so far."""

    def table_count(self, size: int) -> int:
        return self.bots - 1

    @property
    def games(self) -> int:
        return 2 * len(self.variants) * ((self.bots - 1) * self.deals + self.playoffs * self.playoff_deals)

    @property
    def match_count(self) -> int:
        tie, playoff = (self._block_count(range(deals)) for deals in (self.deals, self.playoff_deals))
        return 2 * len(self.variants) * ((self.bots - 1) * tie + self.playoffs * playoff)

    @property
    def longest(self) -> Self:
        return replace(self, playoffs=(self.bots - 1) * self.most_playoffs)

    @property
    def heats_in_sequence(self) -> int:
        return round_count(self.bots)

    @property
    def is_sound(self) -> bool:
        plain = (self.players, self.tables, self.gauntlet) == ((2,), None, ())
        return super().is_sound and plain and bool(self.heats) and self.playoffs <= self.longest.playoffs

    def check(self) -> None:
        if self.bots < 2:
            raise BadInput("a knockout needs at least 2 bots")
        if (longest := self.longest).games > MAX_GAMES or longest.match_count > MAX_MATCHES:
            raise OverLimit(
                f"with its play-offs that could take {longest.games:,} games in {longest.match_count:,} matches, and "
                f"the limits are {MAX_GAMES:,} and {MAX_MATCHES:,}; play fewer deals or variants"
            )

    def heats_for(self, seed: str) -> Iterator[Heat]:
        """As they would be if the better seed won every tie at once."""
        last = None
        for slots in rounds(self.bots, lambda slot: min(slot.known)):
            for slot in slots:
                if slot.tie is not None:
                    yield from (heats := self.tie_heats(slot.tie, slot.known, 0, last))
                    last = heats[-1][-1]

    def tie_heats(self, tie: int, bots: Sequence[int], playoff: int, after: Match | None) -> list[Heat]:
        """Play-offs count from 1. Their deals are numbered after those of all the ties."""
        first, count = tie * self.deals, self.deals
        if playoff:
            count = self.playoff_deals
            first = (self.bots - 1) * self.deals + (tie * self.most_playoffs + playoff - 1) * count
        blocks = [((0, 1), deals) for deals in split(range(count), self._block_count(range(count)))]
        its = list(sittings(tuple(bots), blocks, first))
        return list(numbered(((variant, [sitting]) for variant in self.variants for sitting in its), after))


class Knockout(StagedFormat):
    """A stage is a round, or the play-offs of those of its ties that are level."""

    NAME = "knockout"
    SCHEDULE = KnockoutSchedule
    TERMS = Terms
    FORESEEN = False

    def __init__(self, schedule: KnockoutSchedule, terms: Terms, seed: str, rules: Mapping[str, Rules]) -> None:
        super().__init__(schedule, terms, seed, rules)
        self._rounds = enumerate(rounds(schedule.bots, self._winner), start=1)
        self._ties: list[TieScore] = []
        self._stage: list[tuple[TieScore, Match]] = []
        self._outcome: bytes | None = None
        self._shown: dict[int, tuple[results.Tie, results.RunningScore]] = {}
        self._next_round()

    @classmethod
    def arrange(cls, request: Request) -> Arrangement:
        config = request.config
        given = {"gauntlet": request.gauntlet} | config.model_dump(include={"tables", "time", "same_deals"})
        for setting, value in given.items():
            if value:
                raise BadInput(f"a knockout makes its own schedule, so it takes no {setting}")
        if config.sizes != (2,):
            raise BadInput("a knockout's ties are between two bots, so players must be 2")
        schedule = KnockoutSchedule(
            bots=len(request.names),
            variants=request.variants,
            players=(2,),
            deals=config.deals,
            deals_per_match=request.longest_match or config.deals_per_match or _LONGEST_MATCH,
            heats=HeatLimits(),
            playoff_deals=max(_SHORTEST_PLAYOFF, math.ceil(config.deals / _MOST_PLAYOFFS)),
        )
        schedule.check()
        return Arrangement(range(schedule.bots), schedule, Terms(), cls.NAME)

    @classmethod
    def as_planned(cls, schedule: Any, terms: Any) -> Any:
        return replace(schedule, playoffs=0)

    def stages(self) -> Iterator[list[Heat]]:
        last = None
        while not self.decided:
            self._stage = []
            for number, tie in enumerate(self._ties):
                if tie.winner is None:
                    self._stage += [(tie, m) for (m,) in self.schedule.tie_heats(number, tie.bots, tie.playoffs, last)]
                    last = self._stage[-1][1]
            yield [(match,) for _, match in self._stage]

    def add(self, match: Match, played: Played) -> list[Match]:
        return super().add(match, played._replace(records=()))  # a round's would fill the memory

    def judge(self, stage: Sequence[Played]) -> None:
        for (tie, match), played in zip(self._stage, stage, strict=True):
            tie.add(match, played)
        for tie in self._ties:
            if tie.winner is None:
                tie.settle(self.schedule.most_playoffs)
        self.schedule = replace(self.schedule, playoffs=sum(tie.playoffs for tie in self._ties))
        self._outcome = None
        if all(tie.winner is not None for tie in self._ties):
            self._next_round()

    def outcome(self, tournament: str, bots: Sequence[str]) -> bytes:
        if self._outcome is None:
            for number, tie in enumerate(self._ties):
                if number not in self._shown or self._shown[number][0].winner is None:
                    self._shown[number] = tie.result(tournament, bots), tie.running()
            ties, running = zip(*self._shown.values(), strict=True)
            found = results.Knockout(ties, running, ties[-1].winner if self.decided else None)
            self._outcome = arena_pb2.Knockout(**plain(found)).SerializeToString()
        return self._outcome

    @classmethod
    def describe(cls, outcome: bytes) -> dict[str, Any]:
        return {"knockout": read(results.Knockout, arena_pb2.Knockout.FromString(outcome))}

    def _next_round(self) -> None:
        number, slots = next(self._rounds, (0, []))
        self._ties += [TieScore(number, slot.known) for slot in slots if slot.tie is not None]
        self.decided = not slots

    def _winner(self, slot: Slot) -> int | None:
        return None if slot.tie is None else self._ties[slot.tie].winner
