"""A bot's faults and output, for those who may read them."""

from __future__ import annotations

from crazy8_arena.errors import NotAllowed, NotFound
from crazy8_arena.names import split_version
from crazy8_arena.service.bots.catalogue import Catalogue
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.results.games import game_fault, require_unpruned
from crazy8_arena.service.results.scopes import Scope, Scopes
from crazy8_arena.service.results.time_used import time_used
from crazy8_arena.store.matches import LOGS_KEPT
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.plan import Entrant
from crazy8_sdk.client.results import GameFault, Logs, MatchLog

_FAULTS_SHOWN = 50


class LogReader:
    def __init__(self, store: Store, scopes: Scopes, catalogue: Catalogue) -> None:
        self._store = store
        self._scopes = scopes
        self._catalogue = catalogue

    def read(self, caller: Caller, bot: str, ref: str) -> Logs:
        """Of the ladder: every round that counts for one version, so that its faults are those in its rating."""
        scope = self._scopes.find(caller, ref) if ref else None
        tournament, entrant = self._appearance(caller, self._catalogue.meant(caller, bot), scope)
        named = scope.rated(entrant.name) if scope and scope.ladder else []
        rounds = [one for one in named if entrant in one.plan.entrants]
        if not (scope and rounds):
            require_unpruned(tournament)
            scope, rounds = Scope(self._store, tournament), [tournament]
        faults: list[GameFault] = []
        output: list[MatchLog] = []
        count, matches = 0, self._store.matches
        for one in rounds:
            position, room = one.plan.entrants.index(entrant), _FAULTS_SHOWN - len(faults)
            first, its_count = matches.faults_of(one.number, position, room, scope.rated_variants(one), scope.players)
            faults += [game_fault(one, fault, readable=True) for fault in first]
            count += its_count
            if len(output) < LOGS_KEPT:
                output += [
                    MatchLog(one.game_id(games[0]), one.game_id(games[-1]), variant, text)
                    for variant, games, text in matches.logs(one.number, position)
                ]
        used = time_used(self._store, scope, entrant.name, entrant.version)
        return Logs(scope.id, entrant.name, entrant.version, tuple(faults), count, tuple(output), used)

    def _appearance(self, caller: Caller, bot: str, scope: Scope | None) -> tuple[StoredTournament, Entrant]:
        """The latest open tournament with the bot in it, and its newest version there."""
        name, version = split_version(bot)
        entry = None if scope else self._store.bots.entry(name)
        owner = entry.latest.entrant.owner if entry else None
        owners = {one.entrant.owner for one in self._store.bots.versions(name) if one.submitted}
        # A submitted bot's name does not stand for its owner's drafts.
        versions = self._store.bots.versions(name) if entry and version is None else []
        drafts = [one.entrant for one in versions if one.entrant.owner == owner and not one.submitted]
        refusal = None
        for tournament in scope.rounds if scope else self._store.tournaments.find(bot=name):
            called = [
                entrant
                for entrant in tournament.plan.entrants
                if entrant.is_called(name, version) and entrant not in drafts
                # Anyone may run a private file under an entry's name, and an admin sees those tournaments too.
                if owner is None or entrant.owner in owners or caller.owns(entrant.owner)
            ]
            # A bot's output could tell its owner about somebody else's private games.
            if not called or not caller.may_see(tournament):
                continue
            entrant = max(called, key=lambda one: one.version)
            if not caller.may_read_secrets_of(entrant.owner):
                refusal = refusal or NotAllowed(f"only its owner and admins may read the logs of {entrant.name}")
            elif tournament.sealed and not tournament.ended:
                refusal = NotAllowed(f"the logs of {tournament.id} open when it has ended")
            else:
                return tournament, entrant
        if refusal:
            raise refusal
        found = self._catalogue.find(caller, bot).entrant
        if not caller.may_read_secrets_of(found.owner):
            raise NotAllowed(f"only its owner and admins may read the logs of {found.name}")
        if drafts and owner == caller.owner:
            raise NotFound(f"the submitted {found.label} has not played yet; your latest draft is {drafts[-1].label}")
        raise NotFound(f"{bot} has not played in {scope.id if scope else 'a tournament yet'}")
