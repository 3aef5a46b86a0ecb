"""What a worker is asked to play, and what it sends back."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from crazy8_arena.bots.package import Package
from crazy8_arena.runners.base import RunnerSpec
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.shuffle import SHUFFLE_VERSION


@dataclass(frozen=True)
class TimeControl:
    start_s: float = 20
    move_ms: int = 100
    reserve_ms: int = 2000


@dataclass(frozen=True)
class MatchJob:
    """One variant, one seating and a block of deals."""

    variant: str
    rules: Rules
    seed: str = field(repr=False)
    seats: tuple[Package, ...]
    deals: range
    clock: TimeControl = field(default_factory=TimeControl)
    runner: RunnerSpec = field(default_factory=RunnerSpec)
    shuffle: int = SHUFFLE_VERSION


class FaultKind(StrEnum):
    ERROR = "error"
    ILLEGAL = "illegal"
    TIMEOUT = "timeout"
    CRASH = "crash"
    MEMORY = "memory"
    FORFEIT = "forfeit"


class Fault(NamedTuple):
    """`game` counts from the match's first; `move` is how many moves of that game had been made."""

    game: int
    seat: int
    kind: FaultKind
    round: int
    move: int
    detail: str


class Note(NamedTuple):
    game: int
    seat: int
    move: int
    text: str


@dataclass
class MatchResult:
    records: list[bytes]
    """Each game's cards and events, in the format of `crazy8_sdk.game.log`."""
    places: bytes
    """A byte for each game and seat, with faults counted."""
    moves: list[int]
    asked: int
    """How many of all moves a bot was asked for."""
    rounds: int
    blocked: int
    """Games in which a round ended with nobody out."""
    faults: list[Fault]
    notes: list[Note]
    logs: list[str]
    """By seat."""
    start_errors: list[str | None]
    """By seat: why the bot never started, if it did not."""
    thinking: list[tuple[float, int]] = field(default_factory=list, compare=False)
    """By seat: the seconds spent waiting for its answers, and how many it was asked for."""
