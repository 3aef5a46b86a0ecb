"""Reading games, for those who may."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from crazy8_arena.errors import BadInput, NotAllowed, NotFound
from crazy8_arena.match.job import Fault
from crazy8_arena.names import key
from crazy8_arena.service.bots.catalogue import Catalogue
from crazy8_arena.service.people.access import Caller, require_open
from crazy8_arena.service.people.privacy import Privacy
from crazy8_arena.service.results.finder import Finder
from crazy8_arena.service.results.scopes import Scope, Scopes
from crazy8_arena.store.export import Exporter
from crazy8_arena.store.matches import StoredMatch
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_sdk.client.results import GameFault, GameSummary
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.v1.arena_pb2 import ListGamesRequest

MOST_LISTED = 5000


class Games:
    def __init__(self, store: Store, scopes: Scopes, catalogue: Catalogue, privacy: Privacy) -> None:
        self._store = store
        self._matches = store.matches
        self._scopes, self._catalogue, self._privacy = scopes, catalogue, privacy
        self._finder = Finder(store)

    def listing(self, caller: Caller, wanted: ListGamesRequest) -> tuple[list[GameSummary], bool]:
        """A page of games, and whether there are more."""
        wanted.bot = self._catalogue.meant(caller, wanted.bot)
        games, total = self.page(caller, self._scopes.find(caller, wanted.tournament), wanted)
        return games, total > wanted.offset + len(games)

    def page(self, caller: Caller, scope: Scope, wanted: ListGamesRequest) -> tuple[list[GameSummary], int]:
        """A page of games, and how many there are on all pages."""
        if scope.tournament:
            require_open(scope.tournament)
        found, total = self._finder.find(scope, wanted, min(wanted.limit or MOST_LISTED, MOST_LISTED))
        page: list[GameSummary] = []
        for number, its in groupby(found, key=itemgetter(0)):
            tournament = scope.tournament or self._store.tournaments.get(number)
            games = [game for _, game in its]
            while games:
                match = self._matches.match_of(number, games[0])
                assert match is not None
                count = bisect_left(games, match.games.stop)
                page += self._summaries(caller, tournament, match, games[:count])
                del games[:count]
        return page, total

    def same_deal(self, caller: Caller, game_id: str) -> list[GameSummary]:
        """The game, and those in which its table played the same cards from other seats."""
        tournament, match, number = self.locate(caller, game_id)
        offset = number - match.first_game
        return [
            summary
            for other in self._matches.same_deals(tournament.number, match)
            for summary in self._summaries(caller, tournament, other, [other.first_game + offset])
        ]

    def locate(self, caller: Caller, game_id: str) -> tuple[StoredTournament, StoredMatch, int]:
        parts = re.fullmatch(r"(t[0-9]{1,9})-g([0-9]{1,9})", key(game_id))
        if not parts:
            raise BadInput(f"{game_id[:80]!r} is not a game; `arena games` lists them, like t3-g17")
        tournament = self._scopes.find(caller, parts[1]).rounds[0]
        require_open(tournament)
        require_unpruned(tournament)
        match = self._matches.match_of(tournament.number, int(parts[2]))
        if match is None:
            raise NotFound(f"{tournament.id} has no stored game {parts[0]}")
        return tournament, match, int(parts[2])

    def game(self, caller: Caller, game_id: str) -> dict[str, Any]:
        tournament, match, number = self.locate(caller, game_id)
        just_it = range(number, number + 1)
        game: dict[str, Any] = json.loads(next(Exporter(self._matches, tournament).lines(match, just_it)))
        owners = [tournament.plan.entrants[position].owner for position in match.seating]
        readable = [caller.may_read_secrets_of(owner) for owner in owners]
        if not self._privacy.may_export(caller, tournament):
            game["owners"] = list(map(self._privacy.naming(caller), owners))
            game.pop("unplayed", None)
        faults = self._matches.faults(tournament.number, just_it).get(number, [])
        for shown, fault in zip(game["faults"], faults, strict=True):
            if readable[fault.seat]:
                shown["detail"] = fault.detail
        notes = self._matches.notes(tournament.number, number)
        game["notes"] = [{"seat": n.seat, "move": n.move, "text": n.text} for n in notes if readable[n.seat]]
        deals = Deals(tournament.seed, match.variant, len(match.seating), tournament.plan.shuffle)
        # As text, because JSON readers may round 64-bit numbers.
        game["bot_seeds"] = [str(deals.bot_seed(game["deal"], seat)) for seat in range(len(match.seating))]
        return game

    def export(self, caller: Caller, ref: str) -> Iterator[str]:
        scope = self._scopes.find(caller, ref)
        if scope.tournament:
            require_unpruned(scope.tournament)
            if not self._privacy.may_export(caller, scope.tournament):
                raise NotAllowed(
                    f"only an admin may export {scope.id}: it began before owners were hidden, "
                    "so its plan hash covers their names"
                )
        for tournament in reversed(_open_rounds(scope)):
            if not tournament.pruned and self._privacy.may_export(caller, tournament):
                yield from Exporter(self._matches, tournament).all_lines()

    def _summaries(
        self, caller: Caller, tournament: StoredTournament, match: StoredMatch, games: Sequence[int]
    ) -> Iterator[GameSummary]:
        seated = [tournament.plan.entrants[position] for position in match.seating]
        names, versions = tuple(bot.name for bot in seated), tuple(bot.version for bot in seated)
        faults = self._matches.faults(tournament.number, range(games[0], games[-1] + 1)) if any(match.faults) else {}
        for game in games:
            its_faults = tuple(
                game_fault(tournament, fault, caller.may_read_secrets_of(seated[fault.seat].owner))
                for fault in faults.get(game, ())
            )
            places, moves = match.places_in(game), match.moves_in(game)
            yield GameSummary(
                tournament.game_id(game), match.variant, match.deal(game), names, versions, places, moves, its_faults
            )


def _open_rounds(scope: Scope) -> list[StoredTournament]:
    if scope.tournament:
        require_open(scope.tournament)
        return [scope.tournament]
    return [tournament for tournament in scope.rounds if tournament.ended]


def require_unpruned(tournament: StoredTournament) -> None:
    if tournament.pruned:
        raise NotFound(f"the games of {tournament.id} have been pruned; only their results remain")


def game_fault(tournament: StoredTournament, fault: Fault, readable: bool) -> GameFault:
    detail = fault.detail if readable else None
    return GameFault(tournament.game_id(fault.game), fault.seat, fault.kind, fault.round, fault.move, detail)
