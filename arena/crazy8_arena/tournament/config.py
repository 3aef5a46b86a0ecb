"""The keys of a tournament file and a ladder file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, time
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from crazy8_arena.errors import BadInput
from crazy8_arena.match.job import TimeControl
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.files import lower_keys
from crazy8_sdk.game.table import MAX_PLAYERS, MIN_PLAYERS
from crazy8_sdk.suggest import unknown

MAX_BOTS = 500
MAX_DEALS = 10_000_000
MAX_TABLES = 5000
MAX_DEALS_PER_MATCH = 10_000
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_PART_OF_A_TIME = re.compile(r"([0-9]*\.?[0-9]+) *(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)(?![a-z])")


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _not_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def read_deadline(value: object) -> datetime:
    """A date alone means the end of that day; a time without a zone is this machine's."""
    try:
        if isinstance(value, str):
            text = value.strip()
            value = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        if isinstance(value, date):
            moment = value if isinstance(value, datetime) else datetime.combine(value, time(23, 59, 59))
            if moment.astimezone(UTC).year >= 1970:  # an earlier year is a slip of the finger
                return moment.astimezone()
    except (ValueError, OverflowError, OSError):
        pass
    raise BadInput(f"{str(value)[:80]!r} is not a time; write it like 2027-03-31 or 2027-03-31T17:00+01:00")


def read_seconds(value: object) -> float:
    text = str(value).lower()[:80]
    parts = _PART_OF_A_TIME.findall(text)
    seconds = sum(float(number) * _UNITS[unit[0]] for number, unit in parts)
    if not seconds or _PART_OF_A_TIME.sub("", text).strip():
        raise ValueError(f"write a length of time with its unit, like 90s, 30m or 1h30m, not {text!r}")
    return seconds


_Whole = Annotated[int, BeforeValidator(_not_flag)]
_Names = Annotated[list[str], BeforeValidator(_listed)]
_Seats = Annotated[_Whole, Field(ge=MIN_PLAYERS, le=MAX_PLAYERS)]
_S = TypeVar("_S", bound="_Section")


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: object) -> object:
        if not isinstance(table, Mapping):
            raise ValueError("must be a table of settings")
        lowered, known = lower_keys(table), [field.alias or name for name, field in cls.model_fields.items()]
        for key in lowered:
            if key not in known:
                raise ValueError(unknown("setting", key, known))
        return lowered


class ClockConfig(_Section):
    start_s: float = Field(default=20, ge=0.1, le=600)
    move_ms: _Whole = Field(default=100, ge=1, le=600_000)
    reserve_ms: _Whole | None = Field(default=None, ge=1, le=12_000_000)

    @model_validator(mode="after")
    def _reserve_holds_a_move(self) -> Self:
        if self.reserve_ms is not None and self.reserve_ms < self.move_ms:
            raise ValueError(f"reserve_ms must be at least move_ms ({self.move_ms})")
        return self

    @classmethod
    def of(cls, clock: TimeControl) -> Self:
        return cls(start_s=clock.start_s, move_ms=clock.move_ms, reserve_ms=clock.reserve_ms)

    def control(self) -> TimeControl:
        return TimeControl(self.start_s, self.move_ms, self.reserve_ms or 20 * self.move_ms)


class _Games(_Section):
    """What tournaments and ladders share."""

    name: Annotated[str | None, AfterValidator(lambda name: name or None)] = None
    variants: _Names | None = Field(None, min_length=1)
    players: Annotated[list[_Seats], BeforeValidator(_listed)] = Field([2], min_length=1)
    clock: ClockConfig = ClockConfig()
    rules: dict[str, dict[str, Any]] = {}

    @property
    def sizes(self) -> tuple[int, ...]:
        """`players`, each once."""
        return tuple(dict.fromkeys(self.players))


class TournamentConfig(_Games):
    bots: _Names = Field([], min_length=1, max_length=MAX_BOTS)
    source: str | None = Field(default=None, alias="from", min_length=1, max_length=200)
    top: _Whole | None = Field(None, ge=2, le=MAX_BOTS)
    gauntlet: _Names = Field([], max_length=MAX_BOTS)
    deals: _Whole = Field(500, ge=1, le=MAX_DEALS)
    tables: _Whole | None = Field(None, ge=1, le=MAX_TABLES)
    deals_per_match: _Whole | None = Field(None, ge=1, le=MAX_DEALS_PER_MATCH)
    time: Annotated[float | None, BeforeValidator(read_seconds)] = None
    same_deals: bool = False
    seed: str | None = Field(None, min_length=1, max_length=200)
    private: bool | None = None
    runner: Annotated[Literal["process", "sandbox", "docker"] | None, BeforeValidator(_lowered)] = None
    workers: _Whole | None = Field(None, ge=1, le=1024)

    @model_validator(mode="after")
    def _has_one_field(self) -> Self:
        if self.top and not self.source:
            raise ValueError("top needs from: the tournament whose best bots to take")
        if self.bots and self.source:
            raise ValueError("give either bots or from, not both")
        if not self.bots and not self.source:
            raise ValueError("the setting bots is missing")
        return self

    @model_validator(mode="after")
    def _time_has_a_choice(self) -> Self:
        if self.time and self.tables and "deals" in self.model_fields_set:
            raise ValueError("time chooses the deals or the tables, so leave out at least one of those")
        return self


class LadderConfig(_Games):
    bots: _Names = Field(["random", "greedy"], max_length=MAX_BOTS)
    deals: _Whole = Field(200, ge=1, le=MAX_DEALS)
    games: _Whole = Field(2000, ge=2, le=1_000_000)
    enough_games: _Whole = Field(10_000, ge=0)
    bots_per_user: _Whole = Field(1, ge=1)
    deadline: Annotated[datetime | None, BeforeValidator(read_deadline)] = None


def read_variants(table: Mapping[str, Any]) -> _Games:
    """Just the variants of either kind of file."""
    return read_config(_Games, {key: table[key] for key in ("variants", "rules") if key in table})


def read_config(kind: type[_S], table: object) -> _S:
    try:
        return kind.model_validate(table)
    except ArenaError as error:
        raise BadInput(str(error)) from None
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = ".".join(part for part in first["loc"] if isinstance(part, str))
        if first["type"] == "missing":
            raise BadInput(f"the setting {where} is missing") from None
        if first["type"] == "value_error":
            problem = first["msg"].removeprefix("Value error, ")
            raise BadInput(f"{where}: {problem}" if where else problem) from None
        problem = first["msg"].removeprefix("Input ").removeprefix("Value ").replace(" after validation", "")
        given = "" if ", not " in problem else f", not {first['input']!r:.80}"
        raise BadInput(f"{where}: {problem[0].lower()}{problem[1:]}{given}") from None
