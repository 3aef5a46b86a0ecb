"""Setting a comparison up: who sits in it, and how long it may run."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.names import EVERY_BOT, key
from crazy8_arena.tournament.config import TournamentConfig
from crazy8_arena.tournament.plan import Entrant
from crazy8_arena.tournament.schedule import MAX_GAMES, MAX_MATCHES, NEW, OLD, StagedSchedule
from crazy8_sdk.v1.arena_pb2 import ComparisonTerms

USUAL_MARGIN = 1.0
USUAL_MAX_DEALS = 50_000
USUAL_TABLES = 10
_LONGEST_MATCH = 2500
T = TypeVar("T")


def read_margin(terms: ComparisonTerms, config: TournamentConfig) -> float:
    """Also refuses a config that is no comparison."""
    if len(config.bots) < 2 or EVERY_BOT in map(key, config.bots[:2]):
        raise BadInput("a comparison begins with two single bots, the new and the old")
    if config.gauntlet or config.deals_per_match:
        raise BadInput("a comparison makes its own schedule, so it takes neither gauntlet nor deals_per_match")
    margin = terms.margin if terms.HasField("margin") else USUAL_MARGIN
    if not 0 <= margin <= 100:
        raise BadInput(f"the margin is in points of win rate, from 0 to 100, not {margin:g}")
    return margin


def seat(
    bots: Sequence[T], config: TournamentConfig, variants: Sequence[str], players: tuple[int, ...]
) -> tuple[list[T], StagedSchedule]:
    """`bots` are NEW, OLD and any field. The field is OLD unless given, and is repeated to fill the largest table."""
    pair, field = list(bots[: OLD + 1]), bots[OLD + 1 :]
    schedule = StagedSchedule(2, tuple(variants), players, config.deals, _LONGEST_MATCH)
    if not field and players == (2,):
        return pair, schedule
    field = field or [bots[OLD]]
    rivals = list(itertools.islice(itertools.cycle(field), max(len(field), max(players) - 1)))
    tables = config.tables or USUAL_TABLES
    return pair + rivals, replace(schedule, bots=2 + len(rivals), tables=tables, gauntlet=(NEW, OLD), field=len(field))


def with_usual_length(schedule: StagedSchedule, games: int = MAX_GAMES, matches: int = MAX_MATCHES) -> StagedSchedule:
    """The usual most deals, or as many as fit in so many games and matches."""

    def too_long(deals: int) -> bool:
        tried = replace(schedule, deals=deals)
        return tried.games > min(games, MAX_GAMES) or tried.match_count > min(matches, MAX_MATCHES)

    fitting = bisect.bisect(range(1, USUAL_MAX_DEALS + 1), False, key=too_long)
    return replace(schedule, deals=max(fitting, schedule.first_stage))


def check_length(schedule: StagedSchedule) -> None:
    if schedule.games > MAX_GAMES or schedule.match_count > MAX_MATCHES:
        raise OverLimit(
            f"that could take {schedule.games:,} games in {schedule.match_count:,} matches, and the limits are "
            f"{MAX_GAMES:,} and {MAX_MATCHES:,}; lower --max-deals, or play fewer variants or tables"
        )


def named_apart(entrants: Sequence[Entrant]) -> tuple[Entrant, ...]:
    """A version may sit in a comparison more than once, but ratings and exports need a name for each."""
    named: dict[str, Entrant] = {}
    for entrant in entrants:
        suffixes = itertools.chain(["", " (copy)"], (f" (copy {number})" for number in itertools.count(2)))
        copies = (replace(entrant, name=entrant.name + suffix) for suffix in suffixes)
        copy = next(copy for copy in copies if key(copy.label) not in named)
        named[key(copy.label)] = copy
    return tuple(named.values())
