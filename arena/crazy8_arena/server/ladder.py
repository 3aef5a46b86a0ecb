"""The ladder: an endless series of short tournaments, each one bot's gauntlet against the field.

A version that has not had a round yet goes first. After those, whoever has played least, until all have enough.
"""

from __future__ import annotations

import logging
import math
import secrets
import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from crazy8_arena.errors import ArenaProblem, BadInput
from crazy8_arena.names import EVERY_BOT, LADDER, LOCAL_USER, key, plain_name
from crazy8_arena.play.job import TimeControl
from crazy8_arena.server.access import OWNER
from crazy8_arena.server.catalogue import Candidate, require_distinct
from crazy8_arena.server.scopes import LadderRecord, Scope
from crazy8_arena.server.submissions import DEADLINE
from crazy8_arena.store.bots import Version
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.check import Trial
from crazy8_arena.tournament.config import MAX_TABLES, LadderConfig, read_config
from crazy8_arena.tournament.plan import Plan, sized
from crazy8_arena.tournament.schedule import Schedule
from crazy8_arena.tournament.variants import resolve_variants
from crazy8_sdk.client.files import read_toml
from crazy8_sdk.client.packing import LocalBot, locate

if TYPE_CHECKING:
    from crazy8_arena.server.arena import Arena

# Fewer deals than this would spend a round on starting bots, so the tables are sampled instead.
_LEAST_DEALS = 20
_REST_AFTER_FAILURE = 30.0
_log = logging.getLogger(__name__)


class Ladder:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self.config: LadderConfig | None = None
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    @property
    def clock(self) -> TimeControl:
        return self.config.clock.control() if self.config else TimeControl()

    @property
    def bots_per_user(self) -> int | None:
        return self.config.bots_per_user if self.config else None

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
        if uploads:
            images = any(bot.package.image for bot in uploads.values())
            runner = arena.runners.choose(None, trusted=True, images=images, admin=True)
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
                self._stopping.wait(_REST_AFTER_FAILURE)
            else:
                seen = self._arena.director.wait_for_change(seen, timeout=5)

    def _tend(self, config: LadderConfig) -> None:
        arena = self._arena
        for tournament in arena.store.tournaments.select("kind = 'ladder' AND ended IS NULL"):
            if tournament.status == "paused":  # nobody is here to resume it, and the next round may fare better
                arena.director.cancel(tournament.number, tournament.reason)
                raise ArenaProblem(f"round {tournament.id} was dropped: {tournament.reason}")
            return
        record = LadderRecord.load(arena.store)
        assert record is not None
        field = record.field(arena.store)
        challenger = self._next_challenger(config, record, field)
        if challenger and len(field) >= min(record.players):
            arena.director.enqueue(self._new_round(config, record, field, challenger))

    def _next_challenger(self, config: LadderConfig, record: LadderRecord, field: list[Version]) -> Version | None:
        store = self._arena.store
        ratings = self._arena.standings.table(Scope(store, None, record)).ratings
        played = {(row.bot, row.version, row.owner): row.games for row in ratings}

        def games(version: Version) -> int:
            return played.get((version.entrant.name, version.entrant.version, version.entrant.owner), 0)

        entries, tried = (
            [version for version in field if version.id not in record.house],
            store.tournaments.ladder_challengers(),
        )
        newcomers = [version for version in entries if version.id not in tried]
        wanting = sorted((version for version in entries if games(version) < config.enough_games), key=games)
        return next(iter(newcomers + wanting), None)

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
    least = min(_LEAST_DEALS, config.deals, config.games // one_table)
    deals = min(config.deals, max(least, config.games // one_deal.games))
    fits = deals * one_deal.games <= config.games
    tables = None if fits else min(MAX_TABLES, math.floor(config.games / (deals * one_table)))
    return sized(replace(one_deal, deals=deals, tables=tables), None)
