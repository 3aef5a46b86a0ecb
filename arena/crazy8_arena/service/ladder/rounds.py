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
from pathlib import Path
from typing import TYPE_CHECKING

from crazy8_arena.errors import ArenaProblem, BadInput
from crazy8_arena.match.job import TimeControl
from crazy8_arena.names import EVERY_BOT, LADDER, LOCAL_USER, key, plain_name
from crazy8_arena.service.bots.catalogue import Candidate, require_distinct
from crazy8_arena.service.bots.submissions import DEADLINE
from crazy8_arena.service.bots.trial import Trial
from crazy8_arena.service.people.access import OWNER
from crazy8_arena.service.results.scopes import LadderRecord, Scope
from crazy8_arena.store.bots import Version
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.config import MAX_TABLES, LadderConfig, read_config
from crazy8_arena.tournament.plan import Plan, sized
from crazy8_arena.tournament.schedule import Schedule
from crazy8_arena.tournament.seating import circles
from crazy8_arena.tournament.variants import resolve_variants
from crazy8_sdk.client.files import read_toml
from crazy8_sdk.client.packing import LocalBot, locate

if TYPE_CHECKING:
    from crazy8_arena.service.arena import Arena

# Fewer deals than this would spend a round on starting bots, so the tables are sampled instead.
_LEAST_DEALS, _LEAST_DEALS_PER_MATCH = 20, 8
# But a rating from fewer tables than this would say more about the opponents than the bot.
_LEAST_TABLES = 8
REST_AFTER_FAILURE = 30.0
_RESUMES = 2
_BOTS_PER_USER = "bots_per_user"
_log = logging.getLogger(__name__)


class Ladder:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self.config: LadderConfig | None = None
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self._pauses: Counter[int] = Counter()

    @property
    def clock(self) -> TimeControl:
        return self.config.clock.control() if self.config else TimeControl()

    @property
    def bots_per_user(self) -> int | None:
        """As last served, so that it also holds for what is entered while the ladder stands still."""
        stored = self._arena.store.database.setting(_BOTS_PER_USER)
        return int(stored) if stored else None

    def configure(self, file: Path) -> None:
        store = self._arena.store
        config = read_config(LadderConfig, read_toml(file))
        players = list(dict.fromkeys(config.players))
        variants = resolve_variants(config.variants, config.rules, players)
        if config.games < (least := len(variants) * sum(players)):
            raise BadInput(f"games must be at least {least}: one deal of each variant, from every seat")
        name = plain_name("the ladder's name", config.name or "Ladder")
        with store.packages.staging() as staging:
            house = self._arena.catalogue.keep(self._house_bots(config, file.parent, staging))
        settings = {variant: rules.to_dict() for variant, rules in variants.items()}
        LadderRecord(name, [version.id for version in house], settings, players).save(store)
        # The file's deadline applies when it changes, so that a restart does not undo `arena deadline`.
        deadline = timestamp(config.deadline) if config.deadline else None
        if deadline != store.database.setting("ladder_deadline"):
            store.database.set_setting(DEADLINE, deadline)
            store.database.set_setting("ladder_deadline", deadline)
        store.database.set_setting(_BOTS_PER_USER, str(config.bots_per_user))
        for owner in {version.entrant.owner for version in store.bots.active()}:
            store.bots.keep_newest_active(owner, config.bots_per_user)
        self.config = config

    def start(self) -> None:
        if self.config:
            self._thread = threading.Thread(target=self._keep_playing, args=(self.config,), daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._arena.director.notify()
            self._thread.join()

    def _house_bots(self, config: LadderConfig, base: Path, staging: Path) -> list[Candidate]:
        arena, refs = self._arena, [ref for ref in config.bots if key(ref) != EVERY_BOT]
        files = {ref: LocalBot(ref, *found) for ref in refs if (found := locate(ref, base))}
        uploads = arena.uploads.receive(OWNER, (piece for bot in files.values() for piece in bot.pieces()), staging)
        bots = [uploads.get(ref) or arena.catalogue.resolve(OWNER, ref, staging)[0] for ref in refs]
        require_distinct(bots)
        for bot in bots:
            if entry := arena.store.bots.entry(bot.name):
                raise BadInput(
                    f"bots: {bot.name} is a submission of {entry.latest.entrant.owner}, and those join by themselves; "
                    "list only samples and files, and rename a file with NAME=PATH"
                )
        if uploads:
            images = any(bot.package.image for bot in uploads.values())
            trusted = all(bot.trusted for bot in uploads.values())
            runner = arena.runners.choose(None, trusted=trusted, images=images, admin=True)
            Trial(arena.trial_pool, runner, config.clock.control()).require_start(
                {r: b.package for r, b in uploads.items()}
            )
        return bots

    def _keep_playing(self, config: LadderConfig) -> None:
        seen = 0
        while not self._stopping.is_set():
            try:
                self._tend(config)
            except Exception as error:
                _log.error("the ladder is held up: %s", error, exc_info=not isinstance(error, ArenaProblem))
                self._stopping.wait(REST_AFTER_FAILURE)
            else:
                seen = self._arena.director.wait_for_change(seen, timeout=5)

    def _tend(self, config: LadderConfig) -> None:
        arena = self._arena
        for tournament in arena.store.tournaments.select("kind = 'ladder' AND ended IS NULL"):
            self._look_after(tournament)
            return
        record = LadderRecord.load(arena.store)
        assert record is not None
        field = record.field(arena.store)
        if len(field) >= min(record.players) and (challenger := self._next_challenger(config, record, field)):
            tournament = self._new_round(config, record, field, challenger)
            _log.info("round %s of the ladder: %s", tournament.id, challenger.entrant.label)
            arena.director.enqueue(tournament)

    def _look_after(self, tournament: StoredTournament) -> None:
        """Nobody is here to resume a round that the host's failure paused, or to cancel one."""
        arena = self._arena
        barred = {entry.latest.entrant.name for entry in arena.store.bots.entries() if entry.status == "disqualified"}
        if names := barred.intersection(entrant.name for entrant in tournament.plan.entrants):
            arena.director.cancel(tournament.number, f"{min(names)} was disqualified")
        elif tournament.status == "paused":
            self._pauses[tournament.number] += 1
            if self._pauses[tournament.number] > _RESUMES:
                arena.director.cancel(tournament.number, tournament.reason)
                raise ArenaProblem(f"round {tournament.id} was dropped: {tournament.reason}")
            _log.warning("round %s is paused, and will be tried again: %s", tournament.id, tournament.reason)
            self._stopping.wait(REST_AFTER_FAILURE * self._pauses[tournament.number])
            if arena.store.tournaments.get(tournament.number).status == "paused":
                arena.director.enqueue(tournament)

    def _next_challenger(self, config: LadderConfig, record: LadderRecord, field: list[Version]) -> Version | None:
        """Only a finished round counts as a turn. One that was dropped just lets the others who wait go first."""
        rounds = self._arena.store.database.rows(
            "SELECT version, max(id), max(status = 'finished') FROM tournaments JOIN entrants ON id = tournament"
            " WHERE kind = 'ladder' AND challenger GROUP BY version"
        )
        latest = {version: number for version, number, _ in rounds}
        rated = {version for version, _, finished in rounds if finished}
        entries = [version for version in field if version.id not in record.house]
        if newcomers := [version for version in entries if version.id not in rated]:
            return min(newcomers, key=lambda version: latest.get(version.id, 0))
        if not entries:
            return None
        pools = [(variant, size) for variant in record.settings for size in record.players if size <= len(field)]
        played = [self._games_played(record, *pool) for pool in pools]
        games = {v: [pool.get((v.entrant.label, v.entrant.owner), 0) for pool in played] for v in entries}
        # A variant or table size that is new to a bot needs games, however many it has of the others.
        wanting = [version for version, its in games.items() if sum(its) < config.enough_games or not all(its)]
        return min(wanting, key=lambda version: sum(games[version]), default=None)

    def _games_played(self, record: LadderRecord, variant: str, players: int) -> dict[tuple[str, str], int]:
        table = self._arena.standings.table(Scope(self._arena.store, None, record), variant, players)
        return {(f"{row.bot}@{row.version}", row.owner): row.games for row in table.ratings}

    def _new_round(
        self, config: LadderConfig, record: LadderRecord, field: list[Version], challenger: Version
    ) -> StoredTournament:
        arena = self._arena
        players = tuple(size for size in record.players if size <= len(field))
        whole = Schedule(len(field), tuple(record.settings), players, 1, 1, gauntlet=(field.index(challenger),))
        plan = Plan(tuple(v.entrant for v in field), record.settings, within_budget(whole, config), self.clock)
        images = any(arena.store.packages.get(version.entrant.hash).image for version in field)
        return arena.store.tournaments.create(
            plan,
            [version.id for version in field],
            name=f"{record.name[:30]}: {challenger.entrant.label}",
            kind=LADDER,
            owner=LOCAL_USER,
            seed=secrets.token_hex(16),
            sealed=True,
            runner=arena.runners.choose(None, trusted=False, images=images, admin=True).name,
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
    return sized(replace(one_deal, deals=deals, tables=tables), None)
