"""The ladder: an endless series of short tournaments, each one bot's gauntlet against the field.

A version that has not had a round yet goes first. After those, whoever has played least, until all have enough.
"""

from __future__ import annotations

import logging
import math
import secrets
import threading
from collections import Counter
from dataclasses import replace

from crazy8_arena.errors import ArenaProblem
from crazy8_arena.names import LADDER, LOCAL_USER
from crazy8_arena.service.isolation import Runners
from crazy8_arena.service.results.scopes import Scope
from crazy8_arena.service.results.standings import Standings
from crazy8_arena.service.tournaments.director import Director
from crazy8_arena.store.bots import Version
from crazy8_arena.store.ladder import LadderRecord
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.config import MAX_TABLES, LadderConfig
from crazy8_arena.tournament.plan import Plan
from crazy8_arena.tournament.schedule import Schedule, sized
from crazy8_arena.tournament.seating import circles

# Fewer deals than this would spend a round on starting bots, so the tables are sampled instead.
_LEAST_DEALS, _LEAST_DEALS_PER_MATCH = 20, 8
# But a rating from fewer tables than this would say more about the opponents than the bot.
_LEAST_TABLES = 8
REST_AFTER_FAILURE = 30.0
_RESUMES = 2
_log = logging.getLogger(__name__)


class Ladder:
    def __init__(self, store: Store, runners: Runners, director: Director, standings: Standings) -> None:
        self._store, self._runners, self._director, self._standings = store, runners, director, standings
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self._pauses: Counter[int] = Counter()

    def start(self, config: LadderConfig) -> None:
        self._thread = threading.Thread(target=self._keep_playing, args=(config,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._director.notify()
            self._thread.join()

    def _keep_playing(self, config: LadderConfig) -> None:
        seen = 0
        while not self._stopping.is_set():
            try:
                self._tend(config)
            except Exception as error:
                _log.error("the ladder is held up: %s", error, exc_info=not isinstance(error, ArenaProblem))
                self._stopping.wait(REST_AFTER_FAILURE)
            else:
                seen = self._director.wait_for_change(seen, timeout=5)

    def _tend(self, config: LadderConfig) -> None:
        for tournament in self._store.tournaments.find(kind=LADDER, ended=False):
            self._look_after(tournament)
            return
        record = self._store.ladder.record()
        assert record is not None
        field = self._store.ladder.field(record)
        if len(field) >= min(record.players) and (challenger := self._next_challenger(config, record, field)):
            tournament = self._new_round(config, record, field, challenger)
            _log.info("round %s of the ladder: %s", tournament.id, challenger.entrant.label)
            self._director.enqueue(tournament)

    def _look_after(self, tournament: StoredTournament) -> None:
        """Nobody is here to resume a round that the host's failure paused, or to cancel one."""
        barred = {bot.name for bot in self._store.bots.disqualified()}
        if names := barred.intersection(entrant.name for entrant in tournament.plan.entrants):
            self._director.cancel(tournament.number, f"{min(names)} was disqualified")
        elif tournament.status == "paused":
            self._pauses[tournament.number] += 1
            if self._pauses[tournament.number] > _RESUMES:
                self._director.cancel(tournament.number, tournament.reason)
                raise ArenaProblem(f"round {tournament.id} was dropped: {tournament.reason}")
            _log.warning("round %s is paused, and will be tried again: %s", tournament.id, tournament.reason)
            self._stopping.wait(REST_AFTER_FAILURE * self._pauses[tournament.number])
            if self._store.tournaments.get(tournament.number).status == "paused":
                self._director.enqueue(tournament)

    def _next_challenger(self, config: LadderConfig, record: LadderRecord, field: list[Version]) -> Version | None:
        """Only a finished round counts as a turn. One that was dropped just lets the others who wait go first."""
        turns = self._store.ladder.turns()
        entries = [version for version in field if version.id not in record.house]
        if newcomers := [version for version in entries if not turns.get(version.id, (0, False))[1]]:
            return min(newcomers, key=lambda version: turns.get(version.id, (0, False)))
        if not entries:
            return None
        divisions = [(variant, size) for variant in record.settings for size in record.players if size <= len(field)]
        played = [self._games_played(record, *division) for division in divisions]
        games = {v: [counts.get((v.entrant.label, v.entrant.owner), 0) for counts in played] for v in entries}
        # A variant or table size that is new to a bot needs games, however many it has of the others.
        wanting = [version for version, its in games.items() if sum(its) < config.enough_games or not all(its)]
        return min(wanting, key=lambda version: sum(games[version]), default=None)

    def _games_played(self, record: LadderRecord, variant: str, players: int) -> dict[tuple[str, str], int]:
        table = self._standings.table(Scope(self._store, None, record), variant, players)
        return {(f"{row.bot}@{row.version}", row.owner): row.games for row in table.ratings}

    def _new_round(
        self, config: LadderConfig, record: LadderRecord, field: list[Version], challenger: Version
    ) -> StoredTournament:
        players = tuple(size for size in record.players if size <= len(field))
        whole = Schedule(len(field), tuple(record.settings), players, 1, 1, gauntlet=(field.index(challenger),))
        plan = Plan(
            tuple(v.entrant for v in field), record.settings, within_budget(whole, config), config.clock.control()
        )
        images = any(self._store.packages.get(version.entrant.hash).image for version in field)
        return self._store.tournaments.create(
            plan,
            [version.id for version in field],
            name=f"{record.name[:30]}: {challenger.entrant.label}",
            kind=LADDER,
            owner=LOCAL_USER,
            seed=secrets.token_hex(16),
            sealed=True,
            runner=self._runners.choose(None, trusted=False, images=images, admin=True).name,
        )


def within_budget(one_deal: Schedule, config: LadderConfig) -> Schedule:
    """Every table if the budget allows; otherwise fewer deals, and then a sample of the tables."""
    one_table = replace(one_deal, tables=1).games
    orders = len(circles(max(one_deal.players)))  # the deals are shared among these
    a_few_tables = replace(one_deal, tables=_LEAST_TABLES).games
    least = min(max(_LEAST_DEALS, _LEAST_DEALS_PER_MATCH * orders), max(1, config.games // a_few_tables))
    deals = min(config.deals, max(least, config.games // one_deal.games))
    fits = deals * one_deal.games <= config.games
    tables = None if fits else min(MAX_TABLES, math.floor(config.games / (deals * one_table)))
    return sized(replace(one_deal, deals=deals, tables=tables))
