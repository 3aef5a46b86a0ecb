"""How long a tournament will take here and now: with its own bots, beside whatever else is running."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from crazy8_arena.bots.package import Package
from crazy8_arena.match.job import Pace
from crazy8_arena.names import LADDER
from crazy8_arena.service.bots.trial import Trial
from crazy8_arena.service.tournaments.director import Director
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.text import HOURS
from crazy8_arena.tournament.estimate import Work, usual_game, work
from crazy8_arena.tournament.fitting import Cost
from crazy8_arena.tournament.plan import Plan
from crazy8_arena.tournament.schedule import Schedule
from crazy8_sdk.client.results import Estimate

# Calls and warming up drown a quick bot's first choices, so it is timed again on many games at once.
_ENOUGH_CHOICES = 1000
_ENOUGH_SECONDS = 0.3
# A clock that is longer still has been set for a debugger, or to be out of the way.
_LONGEST_LIKELY_CHOICE = 1.0
_HEAT_SECONDS = 60
_WORTH_SPREADING = 600
_UNKNOWN = Pace(None, 0.1, None)


class Share(NamedTuple):
    """What decides a tournament's part of the workers."""

    public: bool
    by_admin: bool
    workers: int | None
    may_spread: bool
    """Whether its heats may follow the bots' speed. They may not if its seed is to repeat them."""


class Forecast:
    def __init__(
        self, store: Store, director: Director, trial: Trial, bots: Sequence[Package], plan: Plan, share: Share
    ) -> None:
        """`bots` are by entrant."""
        self._store, self._director, self._trial = store, director, trial
        self._bots, self._plan, self._share = bots, plan, share
        self._workers = max(1, min(share.workers or director.capacity, director.capacity))
        self._move_seconds = plan.clock.move_ms / 1000
        self._paces = store.paces.of(bot.hash for bot in bots)
        # Bots are timed in the plan's first variant, at its first table size.
        self._variant, self._rules = next(iter(plan.rules.items()))
        self._size = plan.schedule.players[0]
        self.started: set[str] = set()
        """The hashes of bots that have just been seen to start."""

    def time_bots(self) -> None:
        """A short trial for each bot whose speed is not known from its games."""
        self._time_roughly()
        choices = max(1, usual_game(self._rules, self._size).choices / self._size)
        deals = {}
        for bot, pace in zip(self._bots, self._known, strict=True):
            enough = min(_ENOUGH_CHOICES, _ENOUGH_SECONDS / pace.choice_seconds) if pace.choice_seconds else 0
            if pace.choices < enough / 2:
                deals[bot] = max(1, round(enough / choices))
        self._time(deals)

    def time_bots_if_long(self, schedule: Schedule) -> None:
        """No more than it takes to tell whether the schedule would take hours, or needs to be spread."""
        long = _WORTH_SPREADING if self._share.may_spread else HOURS
        if self._seconds(self._work(schedule, min(self._move_seconds, _LONGEST_LIKELY_CHOICE))) > long:
            self._time_roughly()
            if self._seconds(self._work(schedule)) > long:
                self.time_bots()

    def spread(self, schedule: Schedule) -> Schedule:
        """With shorter heats if the bots are slow: starting them then costs little, and more workers can help."""
        if not (self._share.may_spread and schedule.heats):
            return schedule
        games = max(1, int(_HEAT_SECONDS * schedule.games / self._work(schedule).playing))
        return replace(schedule, heats=replace(schedule.heats, games=min(games, schedule.heats.games)))

    def estimate(self, schedule: Schedule) -> Estimate:
        schedule = self.spread(schedule)
        own = self._work(schedule)
        workers = min(self._workers, max(1, round(own.heats)))
        quickest, slowest = self._work(schedule, 0), self._work(schedule, self._move_seconds)
        seconds = self._seconds(own)
        return Estimate(
            games=schedule.games,
            matches=schedule.match_count,
            tables=sum(map(schedule.table_count, schedule.players)),
            workers=workers,
            fastest_seconds=round(quickest.seconds(workers), 1),
            slowest_seconds=round(max(seconds, self._seconds(slowest)), 1),
            seconds=round(seconds, 1),
            waiting_seconds=round(seconds - own.seconds(self._workers), 1),
            deals=schedule.deals,
            sampled_tables=schedule.tables,
        )

    def cost(self, schedule: Schedule) -> Cost:
        own = self._work(self.spread(schedule))
        return Cost(self._seconds(own), own.starting / own.total)

    def _seconds(self, own: Work) -> float:
        return max(own.seconds(self._workers), own.seconds(*self._company))

    def _work(self, schedule: Schedule, every_choice: float | None = None) -> Work:
        paces = [pace if every_choice is None else pace._replace(choice_seconds=every_choice) for pace in self._known]
        return work(schedule, self._plan.rules, paces)

    @property
    def _known(self) -> list[Pace]:
        return [self._paces.get(bot.hash, _UNKNOWN) for bot in self._bots]

    @cached_property
    def _company(self) -> tuple[float, list[Work]]:
        """The workers that are open to it, and the work that it takes turns with on them. As `Director` shares them."""
        workers, live = max(1, self._director.capacity), self._director.live()
        if self._share.public:
            return workers, [self._left_of(other) for other in live if other.kind != LADDER]
        yielding = {"public"} if self._share.by_admin else {"public", LADDER}
        private = [self._left_of(other) for other in live if other.kind == "private"]
        return workers / 2 if any(other.kind in yielding for other in live) else workers, private

    def _left_of(self, other: StoredTournament) -> Work:
        plan = other.plan
        paces = self._store.paces.of(bot.hash for bot in plan.entrants)
        whole = work(plan.schedule, plan.rules, [paces.get(bot.hash, _UNKNOWN) for bot in plan.entrants])
        played = other.games_played + self._director.games_in_flight(other.number)
        return whole.part(max(0, 1 - played / plan.schedule.games))

    def _time_roughly(self) -> None:
        unknown = [bot for bot, pace in zip(self._bots, self._known, strict=True) if pace.choice_seconds is None]
        self._time({bot: 1 for bot in unknown if bot.hash not in self.started})

    def _time(self, deals: dict[Package, int]) -> None:
        timed = self._trial.time(deals, self._variant, self._rules, self._size)
        self._paces |= timed
        self.started |= timed.keys()
