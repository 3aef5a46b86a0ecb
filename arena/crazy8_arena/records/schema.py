"""A game as one line of an export holds it. docs/exports.md describes the fields."""

from __future__ import annotations

from typing import Annotated, Any, NotRequired, TypeVar

from pydantic import BeforeValidator, ConfigDict, FailFast, Field, with_config
from typing_extensions import TypedDict

from crazy8_arena.tournament.config import MAX_DEALS
from crazy8_sdk.game.table import MAX_PLAYERS, MIN_PLAYERS
from crazy8_sdk.params import MAX_PARAMS

_STRICT, _OPEN = ConfigDict(strict=True), ConfigDict(strict=True, extra="allow")
_T = TypeVar("_T")
_List = Annotated[list[_T], FailFast()]  # an error for each of a million items would take gigabytes
_Count = Annotated[int, Field(ge=0)]
_Seats = Annotated[int, Field(ge=MIN_PLAYERS, le=MAX_PLAYERS)]


def _few(values: object) -> object:
    """Before each is looked at, for the same reason."""
    if isinstance(values, dict) and len(values) > MAX_PARAMS:
        raise ValueError(f"a bot has at most {MAX_PARAMS} parameters")
    return values


@with_config(_STRICT)
class FaultRecord(TypedDict):
    seat: _Count
    kind: str
    round: _Count
    move: _Count


@with_config(_STRICT)
class RoundRecord(TypedDict):
    dealer: int
    hands: _List[_List[str]]
    starter: str
    redrawn: NotRequired[_List[str]]
    end: str
    points: _List[int]
    events: _List[dict[str, Any]]


@with_config(_OPEN)
class ScheduleRecord(TypedDict):
    """The other fields are those of the format's schedule."""

    format: int
    bots: _List[Annotated[str, Field(pattern=r"@[0-9]{1,10}$")]]


@with_config(_STRICT)
class EntrantRecord(TypedDict):
    position: _Count
    owner: str
    hash: str


@with_config(_STRICT)
class UnplayedRecord(TypedDict):
    entrants: _List[EntrantRecord]
    rules: dict[str, dict[str, Any]]


@with_config(_OPEN)
class GameRecord(TypedDict):
    """A format with terms adds them under its name."""

    format: int
    game: Annotated[str, Field(pattern=r"^t[0-9]{1,9}-g(0|[1-9][0-9]{0,8})$")]
    tournament: str
    variant: str
    players: _Seats
    deal: Annotated[int, Field(ge=0, le=MAX_DEALS)]
    seats: _List[str]
    versions: _List[Annotated[int, Field(ge=0, lt=2**31)]]
    owners: _List[str]
    hashes: _List[str]
    params: NotRequired[_List[Annotated[dict[str, float], BeforeValidator(_few)]]]
    places: _List[int]
    moves: int
    faults: _List[FaultRecord]
    rounds: Annotated[_List[RoundRecord], Field(min_length=1)]
    rules: dict[str, Any]
    shuffle: int
    seed_hash: str
    plan_hash: str
    seed: NotRequired[str]
    status: NotRequired[str]
    games_played: NotRequired[_Count]
    schedule: NotRequired[ScheduleRecord]
    unplayed: NotRequired[UnplayedRecord]
