"""Keeping the ladder's rounds going. Each is a short gauntlet, of one version or a few, against some of the field."""

from __future__ import annotations

import logging
import random
import secrets
from collections import Counter
from dataclasses import dataclass
from time import monotonic
from typing import NamedTuple

from crazy8_arena.names import LADDER, LOCAL_USER
from crazy8_arena.service.isolation import Runners
from crazy8_arena.service.ladder.history import History
from crazy8_arena.service.ladder.lineup import ROUND_SECONDS, Lineup, Lineups
from crazy8_arena.service.ladder.timekeeping import Timed, Timekeeping
from crazy8_arena.service.ladder.turns import Contender, Turns
from crazy8_arena.service.tournaments.director import Director
from crazy8_arena.store.bots import Version
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.config import LadderConfig
from crazy8_arena.tournament.plan import Entrant, Plan
from crazy8_arena.workers.memory import most_for_one_heat
from crazy8_sdk.game.rules import stored_rules

REST_AFTER_FAILURE = 30.0
_RESUMES = 2
_log = logging.getLogger(__name__)


class Queue(NamedTuple):
    playing: list[Entrant]
    """Versions with a round of their own under way."""
    waiting: list[Entrant]
    """The others that want games, next first. Those without a first round keep their order; the rest may not."""


@dataclass
class _Round:
    tournament: StoredTournament
    timed: Timed
    accounts: list[str]
    charged: float
    """In advance, so that rounds begun together go to different owners."""
    pauses: int = 0
    resume_at: float | None = None

    @property
    def entrants(self) -> list[Entrant]:
        plan = self.tournament.plan
        return [plan.entrants[at] for at in plan.schedule.gauntlet]


class Rounds:
    """Not thread-safe."""

    def __init__(
        self, store: Store, runners: Runners, director: Director, timekeeping: Timekeeping, config: LadderConfig
    ) -> None:
        self._store, self._runners, self._director = store, runners, director
        self._timekeeping, self._config = timekeeping, config
        record = store.ladder.record()
        assert record is not None
        self._record = record
        rules = {variant: stored_rules(settings) for variant, settings in record.settings.items()}
        self._lineups = Lineups(config, rules, most_for_one_heat(), random.Random())
        self._turns, self._history = Turns(), History(rules)
        self._under_way: dict[int, _Round] = {}
        self._dropped: Counter[Entrant] = Counter()
        for tournament in store.tournaments.find(kind=LADDER, status="finished"):
            self._history.add(tournament.plan, store.matches.of(tournament.number))

    def take_up_unfinished(self) -> None:
        for tournament in self._store.tournaments.find(kind=LADDER, ended=False):
            plan = tournament.plan
            measured = self._store.paces.of(bot.hash for bot in plan.entrants)
            paces = [self._timekeeping.pace(bot, measured.get(bot.hash)) for bot in plan.entrants]
            # A round of the first release was not planned by time, so it is not held to any.
            timed = Timed(plan.entrants, paces if plan.schedule.heats else None, first=False)
            self._follow(_Round(tournament, timed, [plan.entrants[at].owner for at in plan.schedule.gauntlet], 0))

    def tend(self) -> None:
        barred = {bot.name for bot in self._store.bots.disqualified()}
        for round in list(self._under_way.values()):
            self._look_after(round, barred)
        while not self._store.ladder.paused and self._begin_one():
            pass

    def queue(self) -> Queue:
        playing = dict.fromkeys(bot for round in self._under_way.values() for bot in round.entrants)
        due, ahead = self._turns.order(self._wanting(self._contenders(self._store.ladder.field(self._record))))
        return Queue(list(playing), [each.bot for each in due + ahead if each.bot not in playing])

    # Beginning rounds

    def _begin_one(self) -> bool:
        """There is room for one more round than workers, and for as many first rounds again.

        One that has outlasted a round's time takes up no room: it gets its heats in turn with the others.
        """
        workers, rounds = self._director.capacity, self._under_way.values()
        short = Counter(round.timed.first for round in rounds if round.timed.seconds < ROUND_SECONDS)
        if not workers or min(short[True], short[False]) > workers:
            return False
        versions = self._store.ladder.field(self._record)
        field = self._contenders(versions)
        its_rounds = Counter(bot for round in rounds for bot in round.entrants)
        in_first = {bot for round in rounds if round.timed.first for bot in round.entrants}
        due, ahead = self._turns.order(self._wanting(field))
        queue = [
            each
            for each in (due + ahead if len(rounds) < workers else due)  # no worker idles for fairness' sake
            if short[each.is_new] <= workers and its_rounds[each.bot] < workers and each.bot not in in_first
        ]
        if queue:
            self._begin(self._lineups.next(queue, field), {version.entrant: version.id for version in versions})
        return bool(queue)

    def _contenders(self, field: list[Version]) -> list[Contender]:
        record, history, places = self._record, self._history, self._store.ladder.places()
        measured = self._store.paces.of(version.entrant.hash for version in field)
        divisions = [(variant, size) for variant in record.settings for size in record.players if size <= len(field)]
        contenders = []
        for version in field if divisions else ():
            bot = version.entrant
            pace = self._timekeeping.pace(bot, measured.get(bot.hash))
            contenders.append(
                Contender(
                    bot,
                    pace,
                    self._lineups.game_seconds(pace),
                    games={division: history.games[bot][division] for division in divisions},
                    place=None if version.id in record.house else places.get(version.id, 0),
                    had_round=history.rounds[bot] > 0,
                    rounds_dropped=self._dropped[bot],
                    met=history.met[bot],
                )
            )
        return contenders

    def _wanting(self, field: list[Contender]) -> list[Contender]:
        """House bots ask for rounds last, since others' rounds may give them all that they need."""
        wanting = [each for each in field if each.wants_games(self._config.enough_games)]
        if all(each.place is None for each in field) or any(each.is_new for each in field):
            return [each for each in wanting if each.place is not None]
        return wanting

    def _begin(self, lineup: Lineup, ids: dict[Entrant, int]) -> None:
        bots, entrants = tuple(each.bot for each in lineup.bots), lineup.entrants
        images = any(self._store.packages.get(bot.hash).image for bot in bots)
        more = f" and {len(entrants) - 1} more" if entrants[1:] else ""
        tournament = self._store.tournaments.create(
            Plan(bots, self._record.settings, lineup.schedule, self._config.clock.control()),
            [ids[bot] for bot in bots],
            name=f"{self._record.name[:30]}: {bots[0].label}{more}",
            kind=LADDER,
            owner=LOCAL_USER,
            seed=secrets.token_hex(16),
            sealed=True,
            runner=self._runners.choose(None, trusted=False, images=images, admin=True).name,
        )
        timed = Timed(bots, [each.pace for each in lineup.bots], first=entrants[0].is_new)
        self._follow(_Round(tournament, timed, [each.account for each in entrants], lineup.seconds))
        _log.info("round %s of the ladder: %s", tournament.id, ", ".join(each.bot.label for each in entrants))
        self._director.enqueue(tournament)

    def _follow(self, round: _Round) -> None:
        plan, seed = round.tournament.plan, round.tournament.seed
        self._under_way[round.tournament.number] = round
        self._timekeeping.rounds[seed] = round.timed
        self._history.add(plan, plan.schedule.matches(seed))
        self._turns.charge(round.accounts, round.charged)

    # Rounds under way

    def _look_after(self, round: _Round, barred: set[str]) -> None:
        """Nobody is here to resume a round that the host's failure paused, or to cancel one."""
        director, number = self._director, round.tournament.number
        live = director.is_live(number)  # before the status is read, or that could be stale
        now = self._store.tournaments.get(number)
        if now.ended:
            self._settle(round, finished=now.status == "finished")
        elif names := barred.intersection(bot.name for bot in round.timed.bots):
            director.cancel(number, f"{min(names)} was disqualified")
        elif live or director.awaits_workers(number) or self._store.ladder.paused:
            round.resume_at = None
        elif now.status != "paused":
            director.enqueue(now)
        elif round.resume_at is None:
            round.pauses += 1
            round.resume_at = monotonic() + REST_AFTER_FAILURE * round.pauses
            if round.pauses > _RESUMES:
                _log.error("round %s was dropped: %s", now.id, now.reason)
                director.cancel(number, now.reason)
            else:
                _log.warning("round %s is paused, and will be tried again: %s", now.id, now.reason)
        elif monotonic() >= round.resume_at:
            round.resume_at = None
            director.enqueue(now)

    def _settle(self, round: _Round, finished: bool) -> None:
        """Owners pay what the round really took. Only a finished one counts as played, or as a turn."""
        tournament, culprit = round.tournament, round.timed.culprit
        del self._under_way[tournament.number], self._timekeeping.rounds[tournament.seed]
        self._turns.charge(round.accounts, -round.charged)
        self._turns.charge([culprit.owner] if culprit else round.accounts, round.timed.seconds)
        if not finished:
            self._history.add(tournament.plan, tournament.plan.schedule.matches(tournament.seed), -1)
            self._dropped.update([culprit] if culprit else round.entrants)
