"""Rating tables for a tournament or the ladder, fitted from the stored matches and cached beside them."""

from __future__ import annotations

import contextlib
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.service.results.blocks import Blocks
from crazy8_arena.service.results.predecessors import add_previous, predecessors
from crazy8_arena.service.results.scopes import Scope
from crazy8_arena.store.ratings import Division
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.plan import Entrant
from crazy8_sdk.v1 import arena_pb2 as pb

# Part of every cache stamp: raise it when the method changes.
_METHOD = 2
# Someone who will not wait still gets a small table that is up to date.
_BRIEF_WAIT = 0.05
# Onlookers can keep at most a fifth of a core refitting a running tournament.
_REST_PER_SECOND_OF_FIT = 4


class Standings:
    def __init__(self, store: Store) -> None:
        self._store = store
        blocks = Blocks(store)
        self._field = _Cache(store, blocks, retired=False)
        self._every_version = _Cache(store, blocks, retired=True)

    def table(self, scope: Scope, variant: str = "", players: int = 0, *, wait: bool = True) -> pb.GetRatingsResponse:
        """Overall, or for a variant, a table size or both.

        Without `wait`, a table that is out of date is returned at once, and fitted again in the background.
        One that has never been fitted is then empty.
        """
        variant, players = scope.division(variant, players)
        tables = self._field.read(scope, wait, (variant, players))
        return self._marked(tables).get((variant, players), pb.GetRatingsResponse())

    def tables(self, scope: Scope, *, wait: bool = True) -> dict[Division, pb.GetRatingsResponse]:
        """Every table that has games, from one fit."""
        return self._marked(self._field.read(scope, wait))

    def every_version(self, scope: Scope, *, wait: bool = True) -> pb.GetRatingsResponse:
        """The overall ratings, with rows for the versions that have left the ladder too."""
        if scope.ladder is None:
            return self.table(scope, wait=wait)
        return self._marked(self._every_version.read(scope, wait)).get(("", 0), pb.GetRatingsResponse())

    def refresh(self, scope: Scope) -> None:
        self._field.refresh(scope)

    def prepare(self, tournament: StoredTournament) -> None:
        """So that the table is ready when the tournament is. Whoever asks for it is told if the fit fails."""
        with contextlib.suppress(ArenaFailure):
            self.refresh(Scope(self._store, tournament))

    def is_current(self, scope: Scope, *, every_version: bool = False) -> bool:
        return (self._every_version if every_version and scope.ladder else self._field).is_current(scope)

    def failed(self, scope: Scope) -> bool:
        """Whether the games as they now stand could not be fitted."""
        return self._field.failed(scope)

    def _marked(self, tables: dict[Division, pb.GetRatingsResponse]) -> dict[Division, pb.GetRatingsResponse]:
        if barred := {(bot.name, bot.owner) for bot in self._store.bots.disqualified()}:
            for table in tables.values():
                for rating in table.ratings:
                    rating.disqualified = (rating.bot, rating.owner) in barred
        return tables


class _Cache:
    def __init__(self, store: Store, blocks: Blocks, retired: bool) -> None:
        """With `retired`, it keeps just the overall ratings, but of every version that has played."""
        self._store = store
        self._blocks = blocks
        self._retired = retired
        self._fitting: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._rested: dict[str, float] = {}
        self._begun: dict[str, float] = {}  # of the last fit that was stored
        self._failed: dict[str, str] = {}

    def read(self, scope: Scope, wait: bool, only: Division | None = None) -> dict[Division, pb.GetRatingsResponse]:
        if wait:
            self.refresh(scope)
        elif self._due(scope):
            fitting = threading.Thread(target=self._refresh_quietly, args=(scope,), daemon=True)
            fitting.start()
            fitting.join(_BRIEF_WAIT)
        cached = self._store.ratings.read(self._name(scope), only)
        return {division: pb.GetRatingsResponse.FromString(table) for division, table in cached.items()}

    def refresh(self, scope: Scope) -> None:
        asked = time.monotonic()
        with self._fitting[scope.id]:
            began, name, stamp = time.monotonic(), self._name(scope), self._stamp(scope)
            # Rounds may end faster than a ladder is fitted, so all who waited for one fit share the next.
            if stamp == self._store.ratings.stamp(name) or self._begun.get(scope.id, 0) > asked:
                return
            try:
                tables = {division: table.SerializeToString() for division, table in self._fit(scope).items()}
            except ArenaFailure:
                self._failed[scope.id] = stamp
                raise
            finally:
                self._rested[scope.id] = time.monotonic() + _REST_PER_SECOND_OF_FIT * (time.monotonic() - began)
            self._store.ratings.replace(name, stamp, tables)
            self._begun[scope.id] = began

    def is_current(self, scope: Scope) -> bool:
        return self._store.ratings.stamp(self._name(scope)) == self._stamp(scope)

    def failed(self, scope: Scope) -> bool:
        return scope.id in self._failed and self._failed[scope.id] == self._stamp(scope)

    def _due(self, scope: Scope) -> bool:
        final = scope.tournament and scope.tournament.ended
        resting = not final and time.monotonic() < self._rested.get(scope.id, 0)
        return not (resting or self._fitting[scope.id].locked() or self.is_current(scope) or self.failed(scope))

    def _refresh_quietly(self, scope: Scope) -> None:
        # `failed` reports the first; the second comes when the arena closes during the fit.
        with contextlib.suppress(ArenaFailure, sqlite3.ProgrammingError):
            self.refresh(scope)

    def _name(self, scope: Scope) -> str:
        return f"{scope.id} versions" if self._retired else scope.id

    def _stamp(self, scope: Scope) -> str:
        """Changes whenever the tables would. Matches are only ever added, so counting them is enough."""
        matches = sum(scope.counted_matches().values())
        if scope.ladder is None:
            return f"{_METHOD} {matches}"
        entries = self._store.bots.active_ids()
        return f"{_METHOD} {matches} {scope.ladder.house} {entries} {scope.players} {scope.settings} previous"

    def _fit(self, scope: Scope) -> dict[Division, pb.GetRatingsResponse]:
        from crazy8_arena import ratings  # it takes a tenth of a second, which most commands need not pay

        results = self._blocks.of(scope)
        bots = results.bots
        field = [version.entrant for version in self._store.ladder.field(scope.ladder)] if scope.ladder else None
        for bot in field or ():
            bots.setdefault(bot, len(bots))
        entrants = list(bots)

        def rate(ranked: Sequence[Entrant] | None) -> ratings.Rankings:
            names = [f"{bot.label} {bot.owner}" for bot in entrants]
            try:
                return ratings.rate(names, results.blocks, ranked=None if ranked is None else [bots[b] for b in ranked])
            except ratings.RatingError as error:
                raise ArenaFailure(f"the ratings of {scope.id} could not be fitted: {error}") from error

        def tables(fitted: ratings.Rankings, duels: bool = True) -> dict[Division, pb.GetRatingsResponse]:
            found = {("", 0): fitted.overall, **fitted.divisions}
            found |= {(variant, 0): table for variant, table in fitted.by_variant.items()}
            found |= {("", players): table for players, table in fitted.by_players.items()}
            return {
                division: ratings.as_message(table if duels else replace(table, head_to_head=()), entrants)
                for division, table in found.items()
                if division == ("", 0) or not self._retired
            }

        if field is None or self._retired:
            return tables(rate(None), duels=not self._retired)
        now = tables(rate(field))
        replaced = {entry.latest.entrant.name for entry in self._store.bots.entries() if entry.status == "replaced"}
        games = {bot: results.games[bots[bot]] for bot in reversed(bots)}
        submitted = {version.entrant for version in self._store.bots.versions() if version.submitted}
        if last := predecessors(field, games, replaced, submitted, ratings.MIN_GAMES):
            for division, before in tables(rate([last.get(bot, bot) for bot in field]), duels=False).items():
                add_previous(now[division], before, last)
        return now
