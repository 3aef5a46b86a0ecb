"""The source of the live site: the arena in this process, which never makes a page wait for a fit."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, Literal

from crazy8_arena.errors import NotAllowed
from crazy8_arena.names import key
from crazy8_arena.service.arena import Arena
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.results.scopes import Scope
from crazy8_arena.service.results.summary import summarise
from crazy8_arena.service.results.time_used import time_used
from crazy8_arena.web.pages.source import BotKey, Division, GameFilter, games_are_open, round_of
from crazy8_sdk.client.convert import read_rows
from crazy8_sdk.client.results import GameSummary, HeadToHead, Rating, TimeUsed, TournamentInfo, VariantSummary
from crazy8_sdk.game.rules import Rules, stored_rules
from crazy8_sdk.v1 import arena_pb2 as pb


class ArenaSource:
    def __init__(self, arena: Arena, caller: Caller, scope: Scope) -> None:
        self._arena = arena
        self._caller = caller
        self.scope = scope
        info = arena.control.describe(scope)
        info = replace(info, owner=arena.privacy.naming(caller)(info.owner))
        # Why it stopped may quote a traceback or the host's paths.
        self.info: TournamentInfo = info if caller.controls(info.owner) else replace(info, reason=None)
        self._wants_versions = False  # these have a fit of their own, which `freshness` must then count
        self._find = cache(partial(arena.scopes.find, caller))

    @cached_property
    def own_bots(self) -> Collection[BotKey]:
        caller, tournament = self._caller, self.scope.tournament
        if not caller.user:
            return ()
        bots = [version.entrant for version in self._arena.catalogue.submitted_by(caller)]
        if tournament:  # where someone else's draft may have the same name and number
            bots = [bot for bot in tournament.plan.entrants if caller.owns(bot.owner) or bot in bots]
        return {(bot.name, bot.version) for bot in bots}

    def freshness(self) -> Literal["current", "behind", "failed"]:
        standings = self._arena.standings
        if standings.failed(self.scope):
            return "failed"
        return "current" if standings.is_current(self.scope, every_version=self._wants_versions) else "behind"

    def ratings(self, division: Division) -> Sequence[Rating]:
        return self._rows(self._arena.standings.table(self.scope, *division, wait=False))

    def ratings_by(self, divisions: Sequence[Division]) -> Mapping[Division, Sequence[Rating]]:
        tables = self._arena.standings.tables(self.scope, wait=False)
        return {division: self._rows(tables.get(division, pb.GetRatingsResponse())) for division in divisions}

    def versions(self, name: str) -> Sequence[Rating]:
        self._wants_versions = True
        rows, wanted = self._arena.standings.every_version(self.scope, wait=False).ratings, key(name)
        return self._rows(pb.GetRatingsResponse(ratings=[row for row in rows if key(row.bot) == wanted]))

    def duels(self, division: Division, bots: Collection[BotKey]) -> Sequence[HeadToHead]:
        duels = self._arena.standings.table(self.scope, *division, wait=False).head_to_head
        return [_duel(duel) for duel in duels if (duel.bot, duel.version) in bots]

    def time_used(self, bot: BotKey) -> TimeUsed | None:
        self._require_open()
        return time_used(self._arena.store, self.scope, *bot)

    def summaries(self) -> Sequence[VariantSummary]:
        return summarise(self.scope, self._arena.store.matches, self._arena.standings, wait=False)

    def rules(self, variant: str) -> Rules:
        return stored_rules(self.scope.settings[variant])

    def games(self, wanted: GameFilter, offset: int, limit: int) -> tuple[Sequence[GameSummary], int]:
        self._require_open()
        request = pb.ListGamesRequest(**wanted._asdict(), offset=offset, limit=limit)
        return self._arena.games.page(self._caller, self.scope, request)

    def game(self, game_id: str) -> dict[str, Any]:
        self._require_open()
        return self._arena.games.game(self._caller, game_id)

    def same_deal(self, game_id: str) -> Sequence[GameSummary]:
        self._require_open()
        return self._arena.games.same_deal(self._caller, game_id)

    def has_replay(self, game_id: str) -> bool:
        """The ladder's rounds are pruned one by one."""
        scope = self.scope if self.scope.tournament else self._find(round_of(game_id))
        return not scope.rounds[0].pruned

    def _rows(self, table: pb.GetRatingsResponse) -> Sequence[Rating]:
        return read_rows(Rating, self._arena.privacy.conceal(self._caller, table).ratings)

    def _require_open(self) -> None:
        if not games_are_open(self.info):
            raise NotAllowed(f"the games of {self.info.id} open when it has ended")


def _duel(duel: pb.HeadToHead) -> HeadToHead:
    """As `read` would, but faster: a heat map has over a thousand."""
    interval = (duel.score_low, duel.score_high) if duel.HasField("score_low") else (None, None)
    pair = duel.bot, duel.version, duel.opponent, duel.opponent_version
    return HeadToHead(*pair, duel.games, duel.ahead, duel.tied, duel.behind, duel.score, *interval)
