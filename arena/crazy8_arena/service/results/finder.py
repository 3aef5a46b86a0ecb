"""From a filter on games to their numbers, through indexes that are kept for the scopes last asked about."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from crazy8_arena.errors import BadInput, NotFound
from crazy8_arena.names import newest_of_several, split_version
from crazy8_arena.service.results.scopes import Scope
from crazy8_arena.store.store import Store
from crazy8_sdk.suggest import unknown
from crazy8_sdk.v1.arena_pb2 import ListGamesRequest

if TYPE_CHECKING:
    from crazy8_arena.store.index import GameIndex

_INDEXES_KEPT = 8


class Finder:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._indexes: dict[str, GameIndex] = {}

    def find(self, scope: Scope, request: ListGamesRequest, limit: int) -> tuple[list[tuple[int, int]], int]:
        """A page of (tournament, game), and how many match in all. Of the ladder, only ended rounds count."""
        from crazy8_arena.store.index import Wanted  # NumPy is slow to import, and most commands list no games

        variant, players = scope.division(request.variant, request.players)
        if request.result not in ("", "win", "loss") or (request.result and not request.bot):
            raise BadInput('result is "win" or "loss", and needs a bot')
        bot = request.bot
        if request.result and scope.tournament:  # where two versions meet, a win of one is a loss of the other
            bot = newest_of_several(bot, scope.tournament.plan.labels) or bot
        wanted = Wanted(
            entrants=self._entrants(scope, bot) if bot else None,
            variant=variant,
            players=players,
            deal=request.deal if request.HasField("deal") else None,
            won=request.result == "win" if request.result else None,
            faults=request.faults,
        )
        return self._index(scope).find(wanted, request.offset, limit)

    def _entrants(self, scope: Scope, bot: str) -> list[tuple[int, int]]:
        name, version = split_version(bot)
        if scope.tournament is None:
            return self._store.tournaments.positions(name, version)
        entrants = scope.tournament.plan.entrants
        found = [(scope.tournament.number, at) for at, e in enumerate(entrants) if e.is_called(name, version)]
        if not found:
            raise NotFound(f"{scope.id}: {unknown('bot', bot, [e.label if version else e.name for e in entrants])}")
        return found

    def _index(self, scope: Scope) -> GameIndex:
        from crazy8_arena.store.index import GameIndex

        with self._lock:
            counted, index = scope.counted_matches(unrated_too=True), self._indexes.pop(scope.id, None)
            if index is None or index.counted != counted:
                index = GameIndex(self._store.database, counted, index)
            self._indexes[scope.id] = index
            if len(self._indexes) > _INDEXES_KEPT:
                del self._indexes[next(iter(self._indexes))]
            return index
