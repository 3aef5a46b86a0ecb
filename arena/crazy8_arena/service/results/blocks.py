"""Stored matches in the form that ratings are fitted to."""

from __future__ import annotations

import threading
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from crazy8_arena.service.results.scopes import Scope
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.plan import Entrant

if TYPE_CHECKING:
    from crazy8_arena.ratings import Block


@dataclass
class Results:
    bots: dict[Entrant, int] = field(default_factory=dict)
    """Each one's index in the blocks. The first seen come first."""
    blocks: list[Block] = field(default_factory=list)
    games: Counter[int] = field(default_factory=Counter)
    """By index."""


class Blocks:
    """A finished round never changes, so a ladder's are read only once: reading them takes longer than the fit."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._ladder, self._rounds = Results(), set[int]()
        self._counting: object = None

    def of(self, scope: Scope) -> Results:
        """The caller's to change."""
        if scope.tournament:
            self._add(results := Results(), scope, scope.tournament)
            return results
        with self._lock:
            counting, self._counting = self._counting, None  # so that a failure midway starts afresh
            if counting != (scope.settings, scope.players):
                self._ladder, self._rounds = Results(), set()
            for number in sorted(scope.counted_matches().keys() - self._rounds):
                self._add(self._ladder, scope, self._store.tournaments.get(number))
                self._rounds.add(number)
            self._counting = scope.settings, scope.players
            return Results(self._ladder.bots.copy(), self._ladder.blocks.copy(), self._ladder.games.copy())

    def _add(self, results: Results, scope: Scope, tournament: StoredTournament) -> None:
        import numpy  # these two take a tenth of a second, which most commands need not pay

        from crazy8_arena.ratings import Block

        indexes = [results.bots.setdefault(entrant, len(results.bots)) for entrant in tournament.plan.entrants]
        variants, sizes = scope.rated_variants(tournament), scope.players
        for match in self._store.matches.of(tournament.number):
            if match.variant in variants and len(match.seating) in sizes:
                places = numpy.frombuffer(match.places, numpy.uint8).reshape(-1, len(match.seating))
                seating = tuple(indexes[position] for position in match.seating)
                block = Block(match.variant, seating, tournament.number, match.first_deal, places, match.faults)
                results.blocks.append(block)
                for index in seating:
                    results.games[index] += len(places)
