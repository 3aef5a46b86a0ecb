"""What every format offers. Running, resuming, exporting and verifying know a format only through this."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from crazy8_arena.bots.params import Parameters
from crazy8_arena.match.played import Played
from crazy8_arena.tournament.config import TournamentConfig
from crazy8_arena.tournament.schedule import MAX_GAMES, MAX_MATCHES, Heat, Match, Schedule
from crazy8_sdk.game.rules import Rules


@dataclass(frozen=True)
class Request:
    """What a user asked for, with the bots and variants looked up."""

    config: TournamentConfig
    names: Sequence[str]
    variants: tuple[str, ...]
    gauntlet: tuple[int, ...] = ()
    options: Any = None
    """The field of `StartTournamentRequest` that has the format's name."""
    longest_match: int | None = None
    """In deals, if the user's quota sets one."""
    allowance: tuple[int, int] = (MAX_GAMES, MAX_MATCHES)
    """The games and matches that a format may plan for when the user leaves the length to it."""
    parameters: Callable[[], Parameters] = lambda: Parameters({}, set())
    """Starts the first bot, to ask for them."""


class Arrangement(NamedTuple):
    entrants: Sequence[int]
    """Positions in the request's `names`."""
    schedule: Schedule
    terms: Any = None
    name: str | None = None
    """For the tournament, if the list of its bots is no good name."""
    roles: Mapping[int, str] | None = None
    """By entrant: words to add to the name of a bot that is seated more than once."""


def versus(names: Sequence[str]) -> str:
    joined = " vs ".join(names)
    return joined if len(joined) <= 50 else f"{names[0]} and {len(names) - 1} more"


class Format(ABC):
    """The class arranges tournaments, and an instance follows one from its start."""

    NAME: ClassVar[str]
    """Also the key of its terms in requests, plans and exports."""
    SCHEDULE: ClassVar[type[Schedule]] = Schedule
    TERMS: ClassVar[Any] = None
    """A dataclass of its own settings. Its `method` must be `METHOD`."""
    METHOD: ClassVar[int] = 1
    """Raise it with any change that could alter what is played."""
    JUDGES: ClassVar[bool] = False
    """Whether it must be shown the stored games again, to be resumed or verified."""
    FORESEEN: ClassVar[bool] = True
    """Whether `Schedule.heats_for` lists all that it may play. If not, it lists one way that play could go."""
    REPEATS_BOTS: ClassVar[bool] = False
    PRIVATE: ClassVar[bool] = False
    """By default, on an arena that has other users."""

    def __init__(self, schedule: Any, terms: Any, seed: str, rules: Mapping[str, Rules]) -> None:
        self.schedule = schedule
        self.terms = terms
        self.seed = seed
        self.rules = rules
        self.decided = False
        """Set when play is over before the work has run out."""
        self.objection: str | None = None
        """Set when it is shown a result that it cannot have asked for, as a forged export would show it."""

    @classmethod
    @abstractmethod
    def arrange(cls, request: Request) -> Arrangement:
        """Raises `BadInput` for a request that it cannot play."""

    @classmethod
    def new_values(cls, options: Any) -> Mapping[str, float]:
        """For parameters of the request's first bot. The version that has them plays in its place."""
        return {}

    @classmethod
    def as_planned(cls, schedule: Any, terms: Any) -> Any:
        """The schedule as it was at the start, for a format whose results shorten or lengthen it."""
        return schedule

    def work(self) -> Iterator[Heat | None]:
        """In order of number. `None` means that what comes next depends on results still to be added."""
        yield from self.schedule.heats_for(self.seed)

    def add(self, match: Match, played: Played) -> list[Match]:
        """Takes results in any order. Returns the matches that count from now on, which are stored together."""
        return [match]

    def outcome(self, tournament: str, bots: Sequence[str]) -> bytes | None:
        """What it has found so far, beyond the ratings, as the store keeps it."""
        return None

    @classmethod
    def describe(cls, outcome: bytes) -> dict[str, Any]:
        """The fields of `TournamentInfo` that show an outcome."""
        return {}


class StagedFormat(Format):
    """Matches may end in any order, but stages are judged whole and in order, and none counts after the deciding one.
    So the tournament holds the same games with any workers, and after any interruption.
    """

    JUDGES = True

    def __init__(self, schedule: Any, terms: Any, seed: str, rules: Mapping[str, Rules]) -> None:
        super().__init__(schedule, terms, seed, rules)
        self._open: deque[list[Match]] = deque()
        self._landed: dict[int, Played] = {}

    @abstractmethod
    def stages(self) -> Iterator[list[Heat]]:
        """Free workers run ahead if the format is `FORESEEN`. If not, a stage is judged before the next is taken."""

    @abstractmethod
    def judge(self, stage: Sequence[Played]) -> None:
        """May set `decided`, and fit `schedule` to what is played."""

    def work(self) -> Iterator[Heat | None]:
        for stage in self.stages():
            self._open.append([match for heat in stage for match in heat])
            yield from stage
            while self._open and not self.FORESEEN:
                yield None
            if self.decided:
                return

    def add(self, match: Match, played: Played) -> list[Match]:
        self._landed[match.number] = played
        counted: list[Match] = []
        while self._open and not self.decided and all(match.number in self._landed for match in self._open[0]):
            stage = self._open.popleft()
            self.judge([self._landed.pop(match.number) for match in stage])
            counted += stage
        return counted if self.FORESEEN else [match]  # where nothing runs ahead, nothing is played in vain
