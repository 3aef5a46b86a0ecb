"""What a worker is asked to play, and what it sends back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from crazy8_arena.bots.package import Package
from crazy8_arena.match.timing import Timing
from crazy8_arena.runners.base import RunnerSpec
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.shuffle import SHUFFLE_VERSION


@dataclass(frozen=True)
class TimeControl:
    start_s: float = 20
    move_ms: int = 100
    reserve_ms: int = 2000


class Sitting(NamedTuple):
    """A match apart from its variant: the bot in each seat, and a block of deals."""

    seating: tuple[int, ...]
    deals: range


@dataclass(frozen=True)
class HeatJob:
    """Matches of one variant and table size. A bot has one process for each seat that it takes in them."""

    variant: str
    rules: Rules
    seed: str = field(repr=False)
    bots: Mapping[int, Package]
    sittings: tuple[Sitting, ...]
    clock: TimeControl = field(default_factory=TimeControl)
    runner: RunnerSpec = field(default_factory=RunnerSpec)
    shuffle: int = SHUFFLE_VERSION
    memory: int = 0
    """The bytes that its bots are expected to hold."""
    allowances: Mapping[tuple[int, int], float] = field(default_factory=dict)
    """By seat and bot: the seconds on its clock after which that process has overrun, and the heat is given up."""
    proven: bool = True
    """Whether its bots are known to build. If not, a build that fails is reported as its bot's `start_error`."""
    params: Mapping[int, Mapping[str, float]] = field(default_factory=dict)
    """By bot: values to try in place of its own."""


def one_match(
    variant: str, rules: Rules, seed: str, seats: Sequence[Package], deals: range, *rest: Any, **named: Any
) -> HeatJob:
    """The other arguments are those of `HeatJob`, from `clock` on."""
    sitting = Sitting(tuple(range(len(seats))), deals)
    return HeatJob(variant, rules, seed, dict(enumerate(seats)), (sitting,), *rest, **named)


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


@dataclass
class SeatReport:
    """How one bot's process in one seat fared, over all its restarts."""

    bot: int
    seat: int
    matches: list[int] = field(default_factory=list)
    """Positions in the heat."""
    log: str = ""
    faults: int = 0
    start_error: str | None = None
    """Why it could not be started, if so."""
    unbuilt: bool = False
    """Whether that was because its build failed."""
    greeting: bytes = b""
    """Serialised. Empty if it was too long to keep."""
    overran: bool = False
    held: float = field(default=0.0, compare=False)
    """All the seconds for which it kept the worker waiting, failed starts and restarts included."""
    asked: int = 0
    seconds: float = field(default=0.0, compare=False)
    """Spent waiting for its answers, time-outs and restarts included."""
    call_seconds: float = field(default=0.0, compare=False)
    """The part of those that the calls would have taken with no turns in them."""
    start_seconds: float = field(default=0.0, compare=False)
    """What its last start added to the heat, in which bots load side by side."""
    memory: int | None = field(default=None, compare=False)
    """In bytes, after its last game, if the runner can tell."""
    timing: Timing = field(default_factory=Timing, compare=False)

    @property
    def pace(self) -> Pace:
        choice_seconds = (self.seconds - self.call_seconds) / self.asked if self.asked else None
        return Pace(choice_seconds, self.start_seconds + self.call_seconds, self.memory, self.asked)


class HeatResult(NamedTuple):
    matches: list[MatchResult]
    """Empty if a process overran, or a build failed."""
    seats: list[SeatReport]
    """In order of seat."""


class Pace(NamedTuple):
    """How fast and how large a bot has proved to be."""

    choice_seconds: float | None
    """By the wall clock. `None` if it has only been started."""
    start_seconds: float
    """What one more process of it adds to a heat: its start, and its calls, which are as many for few games as many."""
    memory: int | None
    """In bytes: the most that it has been seen to hold."""
    choices: float = 0
    """How many `choice_seconds` rests on."""
