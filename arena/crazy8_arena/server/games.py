"""Reading games and logs, for those who may."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from crazy8_arena.errors import BadInput, NotAllowed, NotFound
from crazy8_arena.names import key, split_version
from crazy8_arena.play.job import Fault
from crazy8_arena.server.access import Caller, require_open
from crazy8_arena.server.catalogue import Catalogue
from crazy8_arena.server.scopes import Scope, Scopes
from crazy8_arena.store.export import Exporter
from crazy8_arena.store.results import StoredMatch
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_sdk.client.results import GameFault, GameSummary, Logs, MatchLog
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.suggest import unknown
from crazy8_sdk.v1.arena_pb2 import ListGamesRequest

MOST_LISTED = 5000
_FAULTS_SHOWN = 50


class Games:
    def __init__(self, store: Store, scopes: Scopes, catalogue: Catalogue) -> None:
        self._store = store
        self._results = store.results
        self._scopes = scopes
        self._catalogue = catalogue

    def listing(self, caller: Caller, wanted: ListGamesRequest) -> tuple[list[GameSummary], bool]:
        """A page of games, and whether there are more."""
        skip, limit = wanted.offset, min(wanted.limit or MOST_LISTED, MOST_LISTED)
        page: list[GameSummary] = []
        for tournament, match, games in self._matching(self._scopes.find(caller, wanted.tournament), wanted):
            shown, skip = games[skip : skip + limit + 1 - len(page)], max(0, skip - len(games))
            if shown:
                page += self._summaries(caller, tournament, match, shown)
            if len(page) > limit:
                break
        return page[:limit], len(page) > limit

    def locate(self, caller: Caller, game_id: str) -> tuple[StoredTournament, StoredMatch, int]:
        parts = re.fullmatch(r"(t[0-9]{1,9})-g([0-9]{1,9})", key(game_id))
        if not parts:
            raise BadInput(f"{game_id[:80]!r} is not a game; `arena games` lists them, like t3-g17")
        tournament = self._scopes.find(caller, parts[1]).rounds[0]
        require_open(tournament)
        _require_unpruned(tournament)
        match = self._results.match_of(tournament.number, int(parts[2]))
        if match is None:
            raise NotFound(f"{tournament.id} has no stored game {parts[0]}")
        return tournament, match, int(parts[2])

    def game(self, caller: Caller, game_id: str) -> dict[str, Any]:
        tournament, match, number = self.locate(caller, game_id)
        just_it = range(number, number + 1)
        game: dict[str, Any] = json.loads(next(Exporter(self._results, tournament).lines(match, just_it)))
        readable = [caller.may_read_secrets_of(owner) for owner in game["owners"]]
        faults = self._results.faults(tournament.number, just_it).get(number, [])
        for shown, fault in zip(game["faults"], faults, strict=True):
            if readable[fault.seat]:
                shown["detail"] = fault.detail
        notes = self._results.notes(tournament.number, number)
        game["notes"] = [{"seat": n.seat, "move": n.move, "text": n.text} for n in notes if readable[n.seat]]
        deals = Deals(tournament.seed, match.variant, len(match.seating))
        # As text, because JSON readers may round 64-bit numbers.
        game["bot_seeds"] = [str(deals.bot_seed(game["deal"], seat)) for seat in range(len(match.seating))]
        return game

    def export(self, caller: Caller, ref: str) -> Iterator[str]:
        scope = self._scopes.find(caller, ref)
        if scope.tournament:
            _require_unpruned(scope.tournament)
        for tournament in reversed(_open_rounds(scope)):
            if not tournament.pruned:
                yield from Exporter(self._results, tournament).all_lines()

    def logs(self, caller: Caller, bot: str, ref: str) -> Logs:
        tournament, position = self._appearance(caller, bot, ref)
        entrant = tournament.plan.entrants[position]
        _require_unpruned(tournament)
        faults, count = self._results.faults_of(tournament.number, position, _FAULTS_SHOWN)
        matches = [
            MatchLog(tournament.game_id(match.games[0]), tournament.game_id(match.games[-1]), match.variant, text)
            for match, text in self._results.logs(tournament.number, position)
        ]
        shown = tuple(_game_fault(tournament, fault, readable=True) for fault in faults)
        return Logs(tournament.id, entrant.name, entrant.version, shown, count, tuple(matches))

    def _appearance(self, caller: Caller, bot: str, ref: str) -> tuple[StoredTournament, int]:
        """The latest open tournament with the bot in it, and its position there."""
        name, version = split_version(bot)
        if ref:
            tournaments = self._scopes.find(caller, ref).rounds
        else:
            tournaments = self._store.tournaments.select(
                "id IN (SELECT tournament FROM entrants JOIN versions ON versions.id = version WHERE versions.key = ?)",
                key(name),
            )
        refusal = None
        for tournament in tournaments:
            called = [(e.version, at, e) for at, e in enumerate(tournament.plan.entrants) if e.is_called(name, version)]
            for _, position, entrant in sorted(called, reverse=True)[:1]:
                # A bot's output could tell its owner about somebody else's private games.
                if not caller.may_see(tournament):
                    continue
                if not caller.may_read_secrets_of(entrant.owner):
                    refusal = refusal or NotAllowed(f"only its owner and admins may read the logs of {entrant.name}")
                elif tournament.sealed and not tournament.ended:
                    refusal = NotAllowed(f"the logs of {tournament.id} open when it has ended")
                else:
                    return tournament, position
        if refusal:
            raise refusal
        found = self._catalogue.find(caller, bot).entrant
        if not caller.may_read_secrets_of(found.owner):
            raise NotAllowed(f"only its owner and admins may read the logs of {found.name}")
        raise NotFound(f"{bot} has not played in {ref or 'a tournament yet'}")

    def _matching(
        self, scope: Scope, wanted: ListGamesRequest
    ) -> Iterator[tuple[StoredTournament, StoredMatch, Sequence[int]]]:
        variant, players = scope.pool(wanted.variant, wanted.players)
        if wanted.result not in ("", "win", "loss") or (wanted.result and not wanted.bot):
            raise BadInput('result is "win" or "loss", and needs a bot')
        name, version = split_version(wanted.bot)
        rounds, met = _open_rounds(scope), False
        for tournament in rounds:
            positions = {at for at, e in enumerate(tournament.plan.entrants) if not name or e.is_called(name, version)}
            met = met or bool(positions)
            if not positions or (wanted.faults and not tournament.faults):
                continue
            for match in self._results.matches(tournament.number):
                if variant in ("", match.variant) and players in (0, len(match.seating)):
                    seats = [seat for seat, position in enumerate(match.seating) if position in positions]
                    if seats:
                        yield tournament, match, self._games_in(tournament, match, seats, wanted)
        if scope.tournament and not met:
            labels = [bot.label if version else bot.name for bot in scope.tournament.plan.entrants]
            raise NotFound(f"{scope.id}: {unknown('bot', wanted.bot, labels)}")

    def _games_in(
        self, tournament: StoredTournament, match: StoredMatch, seats: list[int], wanted: ListGamesRequest
    ) -> Sequence[int]:
        games: Sequence[int] = match.games
        if wanted.HasField("deal"):
            index = wanted.deal - match.first_deal
            games = games[index : index + 1] if index >= 0 else ()
        if wanted.faults:
            at_fault = games and any(match.faults[seat] for seat in seats)
            faults = self._results.faults(tournament.number, match.games) if at_fault else {}
            games = [g for g, its in faults.items() if g in games and any(fault.seat in seats for fault in its)]
        if wanted.result and games:
            import numpy  # only this filter needs it

            places = numpy.frombuffer(match.places, numpy.uint8).reshape(-1, len(match.seating))
            won = (places[:, seats] == 1).any(axis=1) & (places > 1).any(axis=1)
            chosen = (numpy.flatnonzero(won == (wanted.result == "win")) + match.first_game).tolist()
            games = chosen if len(games) == len(match.games) else sorted(set(chosen).intersection(games))
        return games

    def _summaries(
        self, caller: Caller, tournament: StoredTournament, match: StoredMatch, games: Sequence[int]
    ) -> Iterator[GameSummary]:
        seated = [tournament.plan.entrants[position] for position in match.seating]
        names, versions = tuple(bot.name for bot in seated), tuple(bot.version for bot in seated)
        faults = self._results.faults(tournament.number, range(games[0], games[-1] + 1)) if any(match.faults) else {}
        for game in games:
            its_faults = tuple(
                _game_fault(tournament, fault, caller.may_read_secrets_of(seated[fault.seat].owner))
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


def _require_unpruned(tournament: StoredTournament) -> None:
    if tournament.pruned:
        raise NotFound(f"the games of {tournament.id} have been pruned; only their results remain")


def _game_fault(tournament: StoredTournament, fault: Fault, readable: bool) -> GameFault:
    detail = fault.detail if readable else None
    return GameFault(tournament.game_id(fault.game), fault.seat, fault.kind, fault.round, fault.move, detail)
