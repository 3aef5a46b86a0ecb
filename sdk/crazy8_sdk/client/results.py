"""What an arena reports. Each class mirrors the message of its name in arena.proto, which explains the fields."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    import pandas
    from _typeshed import DataclassInstance

R = TypeVar("R", bound="DataclassInstance")


class Rows(list[R], Generic[R]):
    """A list of results of one kind."""

    def __init__(self, kind: type[R], rows: Iterable[R] = ()) -> None:
        super().__init__(rows)
        self.columns = [each.name for each in fields(kind)]

    def to_pandas(self) -> pandas.DataFrame:
        import pandas  # bots have the SDK without it

        return pandas.DataFrame([asdict(row) for row in self], columns=self.columns)

    def _repr_html_(self) -> str:
        from crazy8_sdk.client.display import ratings_html, rows_html

        return ratings_html(self) if self and isinstance(self[0], Rating) else rows_html(self, self.columns)


@dataclass(frozen=True)
class Info:
    version: str
    user: str
    admin: bool
    hosted: bool
    runner: str | None
    closed: str | None
    deadline: str | None
    workers: int
    limits: Mapping[str, float]
    libraries: Mapping[str, str]
    ladder_variants: tuple[str, ...]
    ladder_players: tuple[int, ...]
    ladder_paused: bool = False
    team: str | None = None
    owners_hidden: bool = False
    given_names: Mapping[str, str] = field(default_factory=dict)
    formats: tuple[str, ...] = ()
    languages: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ComparisonPart:
    variant: str
    players: int
    difference: float
    interval: tuple[float, float]
    games: int


@dataclass(frozen=True)
class Comparison:
    verdict: str
    difference: float
    interval: tuple[float, float]
    margin: float
    games: int
    deals: int
    max_deals: int
    new: str
    old: str
    field: tuple[str, ...]
    new_win_rate: float
    old_win_rate: float
    new_faults: int
    old_faults: int
    efficiency: float | None
    parts: tuple[ComparisonPart, ...]
    tournament: str


@dataclass(frozen=True)
class ParamRange:
    name: str
    start: float
    low: float
    high: float
    whole: bool
    written: bool


@dataclass(frozen=True)
class Tuning:
    params: Mapping[str, float]
    verdict: str
    difference: float
    interval: tuple[float, float]
    bot: str
    ranges: tuple[ParamRange, ...]
    generation: int
    generations: int
    trials: int
    search_games: int
    search_faults: int
    confirmation: Comparison
    tournament: str

    def __post_init__(self) -> None:
        """The message has them in no order, and all as doubles."""
        params = {each.name: (int if each.whole else float)(self.params[each.name]) for each in self.ranges}
        object.__setattr__(self, "params", params)


@dataclass(frozen=True)
class Tie:
    round: int
    bots: tuple[str, ...]
    winner: str | None
    seeds: tuple[int, ...]
    wins: tuple[int, ...]
    faults: tuple[int, ...]
    deals: int
    games: int
    decided_by: str | None
    within_luck: bool | None
    chance: float | None
    game: str | None


@dataclass(frozen=True)
class RunningScore:
    deals: tuple[int, ...]
    upper: tuple[int, ...]
    lower: tuple[int, ...]


@dataclass(frozen=True)
class Knockout:
    ties: tuple[Tie, ...]
    running: tuple[RunningScore, ...]
    winner: str | None


@dataclass(frozen=True)
class Cut:
    tournament: str
    bots: tuple[str, ...]
    passed_over: Mapping[str, str]
    within_luck: bool
    doubtful_in: tuple[str, ...]
    doubtful_out: tuple[str, ...]


@dataclass(frozen=True)
class TournamentInfo:
    id: str
    name: str
    kind: str
    owner: str
    status: str
    reason: str | None
    bots: tuple[str, ...]
    variants: tuple[str, ...]
    players: tuple[int, ...]
    deals: int
    games: int
    games_played: int
    matches: int
    matches_played: int
    faults: int
    seed_hash: str
    plan_hash: str
    seed: str | None
    runner: str
    created: str
    ended: str | None
    pruned: bool
    comparison: Comparison | None = None
    knockout: Knockout | None = None
    tuning: Tuning | None = None


@dataclass(frozen=True)
class Estimate:
    games: int
    matches: int
    tables: int
    workers: int
    fastest_seconds: float
    slowest_seconds: float
    seconds: float | None = None
    """At the bots' measured speed, beside what else is running. An older server leaves out all from here on."""
    waiting_seconds: float | None = None
    deals: int | None = None
    sampled_tables: int | None = None
    cut: Cut | None = None


@dataclass(frozen=True)
class Rating:
    rank: int
    bot: str
    version: int
    owner: str
    mu: float
    sigma: float
    mu_low: float | None
    mu_high: float | None
    rank_low: int | None
    rank_high: int | None
    win_rate: float
    win_rate_low: float | None
    win_rate_high: float | None
    games: int
    wins: int
    faults: int
    provisional: bool
    disqualified: bool
    previous_bot: str | None = None
    previous_version: int | None = None
    previous_rank: int | None = None
    previous_mu: float | None = None


@dataclass(frozen=True)
class HeadToHead:
    bot: str
    version: int
    opponent: str
    opponent_version: int
    games: int
    ahead: int
    tied: int
    behind: int
    score: float
    score_low: float | None
    score_high: float | None


@dataclass(frozen=True)
class VariantSummary:
    variant: str
    players: int
    games: int
    moves: float
    rounds: float
    choices: float
    first_seat_advantage: float
    blocked: float
    win_rate_spread: float
    mu_spread: float


@dataclass(frozen=True)
class GameFault:
    game: str
    seat: int
    kind: str
    round: int
    move: int
    detail: str | None


@dataclass(frozen=True)
class GameSummary:
    game: str
    variant: str
    deal: int
    seats: tuple[str, ...]
    versions: tuple[int, ...]
    places: tuple[int, ...]
    moves: int
    faults: tuple[GameFault, ...]


@dataclass(frozen=True)
class MatchLog:
    first_game: str
    last_game: str
    variant: str
    text: str


@dataclass(frozen=True)
class TimeUsed:
    choices: int
    mean_ms: float
    p99_ms: float
    longest_ms: float
    lowest_reserve_ms: float
    move_ms: int
    reserve_ms: int


@dataclass(frozen=True)
class Logs:
    tournament: str
    bot: str
    version: int
    faults: tuple[GameFault, ...]
    fault_count: int
    matches: tuple[MatchLog, ...]
    time: TimeUsed | None = None


@dataclass(frozen=True)
class Verdict:
    bot: str
    passed: bool
    games: int
    wins: int
    problem: str | None
    output: str
    played: tuple[str, ...]
    runner: str
    move_ms: float = 0.0
    warning: str | None = None
    time: TimeUsed | None = None


@dataclass(frozen=True)
class Submission:
    accepted: bool
    bot: str
    version: int | None
    hash: str
    unchanged: bool
    replaced: tuple[str, ...]
    verdict: Verdict
    wanted_name: str | None = None
    late: bool = False
    owner: str = ""


@dataclass(frozen=True)
class BotInfo:
    bot: str
    version: int | None
    owner: str
    status: str
    hash: str | None
    created: str | None
    late: bool = False


@dataclass(frozen=True)
class Token:
    id: int
    user: str
    admin: bool
    created: str
    revoked: str | None
    token: str | None
    team: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class Invitation:
    id: int
    user: str | None
    """Whom it signs in. Without one, whoever opens it picks a new name."""
    status: str
    """`open`, `used_up`, `expired` or `revoked`."""
    uses: int | None
    used: int
    created: str
    expires: str | None
    link: str | None = None
    """Known only when it is made."""


@dataclass(frozen=True)
class Pruned:
    tournaments: int
    games: int
    versions: int = 0
    version_bytes: int = 0
    kept: tuple[str, ...] = ()


@dataclass(frozen=True)
class Person:
    user: str
    team: str | None
    status: str
    bot: str | None
    version: int | None
    bot_status: str | None
    submitted: str | None
    deadline: str | None
    rejected: str | None
    problem: str | None
    same_files: tuple[str, ...]
    revoked: bool
    details: Mapping[str, str]
    """Their row of the roster, by heading."""


@dataclass(frozen=True)
class Extension:
    owner: str
    deadline: str | None


@dataclass(frozen=True)
class OwnBot:
    bot: str
    version: int
    status: str
    submitted: str
    late: bool
    rating: Rating | None
    playing: bool
    queue_place: int | None
    previous_bot: str | None = None
    previous_version: int | None = None
    previous_rank: int | None = None
    previous_mu: float | None = None


@dataclass(frozen=True)
class Status:
    user: str
    team: str | None
    members: tuple[str, ...]
    bots: tuple[OwnBot, ...]
    ladder: str
    ladder_bots: int
    deadline: str | None
    extended: bool
    closed: str | None
    rejected: str | None
    problem: str | None
    left: Mapping[str, float]

    def find(self, bot: str, version: int | None) -> OwnBot | None:
        return next((own for own in self.bots if (own.bot, own.version) == (bot, version)), None)


@dataclass(frozen=True)
class Grade:
    user: str
    team: str | None = None
    status: str = "missing"
    bot: str | None = None
    version: int | None = None
    submitted: str | None = None
    disqualified: bool = False
    rank: int | None = None
    rank_low: int | None = None
    rank_high: int | None = None
    margin: float | None = None
    margin_low: float | None = None
    margin_high: float | None = None
    verdict: str | None = None
    more_deals: int | None = None
    games: int | None = None
    faults: int | None = None
    note: str | None = None
    details: Mapping[str, str] = field(default_factory=dict)
    """Their row of the roster, by heading."""
