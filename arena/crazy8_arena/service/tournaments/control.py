"""Following, resuming and cancelling tournaments."""

from __future__ import annotations

from crazy8_arena.errors import BadInput, NotAllowed
from crazy8_arena.names import LADDER, LOCAL_USER
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.results.scopes import Scope, Scopes
from crazy8_arena.service.tournaments.director import Director
from crazy8_arena.store.ladder import LadderRecord
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import LIVE, StoredTournament
from crazy8_sdk.client.results import TournamentInfo
from crazy8_sdk.game.shuffle import seed_hash


class Control:
    def __init__(self, store: Store, scopes: Scopes, director: Director, playing: bool) -> None:
        """Unless this arena is `playing`, nothing is running, whatever a killed one left in the store."""
        self._store = store
        self._scopes = scopes
        self._director = director
        self._playing = playing

    def progress(self, caller: Caller, ref: str) -> TournamentInfo:
        return self.describe(self._scopes.find(caller, ref))

    def describe(self, scope: Scope) -> TournamentInfo:
        return self._ladder_info(scope.ladder) if scope.ladder else self._tournament_info(scope.rounds[0])

    def resume(self, caller: Caller, ref: str) -> TournamentInfo:
        if not ref:
            waiting = self._store.tournaments.find(1, owner=caller.owner, listed_for=caller.user, ended=False)
            ref = waiting[0].id if waiting else ""
        tournament = self._controlled(caller, ref, "resume")
        if tournament.status == "cancelled":
            raise BadInput(f"{tournament.id} was cancelled, which is final: its seed is now public")
        if not tournament.ended:
            if tournament.kind == LADDER and self._store.ladder.paused:
                raise BadInput("the ladder is paused; continue it with: arena ladder resume")
            self._director.enqueue(tournament)
        return self.progress(caller, tournament.id)

    def cancel(self, caller: Caller, ref: str) -> TournamentInfo:
        tournament = self._controlled(caller, ref, "cancel")
        if tournament.status == "finished":
            raise BadInput(f"{tournament.id} has already finished")
        self._director.cancel(tournament.number)
        return self.progress(caller, tournament.id)

    def _controlled(self, caller: Caller, ref: str, deed: str) -> StoredTournament:
        tournament = self._scopes.find(caller, ref).tournament
        if tournament is None:
            raise BadInput(
                f"the ladder runs by itself; to {deed} one of its rounds, give that round's id, "
                "and for all of it use `arena ladder pause` or `arena ladder resume`"
            )
        if not caller.admin and (tournament.kind != "private" or not caller.owns(tournament.owner)):
            raise NotAllowed(f"only an admin may {deed} a public tournament")
        return tournament

    def _ladder_info(self, ladder: LadderRecord) -> TournamentInfo:
        totals = self._store.ladder.totals()
        running = self._playing and self._store.tournaments.find(1, kind=LADDER, live=True)
        return TournamentInfo(
            id=LADDER,
            name=ladder.name,
            kind=LADDER,
            owner=LOCAL_USER,
            status="paused" if self._store.ladder.paused else "running" if running else "idle",
            reason=None,
            bots=tuple(version.entrant.label for version in self._store.ladder.field(ladder)),
            variants=tuple(ladder.settings),
            players=tuple(ladder.players),
            deals=0,
            games=totals.games,
            games_played=totals.games,
            matches=totals.matches,
            matches_played=totals.matches,
            faults=totals.faults,
            seed_hash="",
            plan_hash="",
            seed=None,
            runner="",
            created=totals.created,
            ended=None,
            pruned=False,
        )

    def _tournament_info(self, tournament: StoredTournament) -> TournamentInfo:
        plan, schedule = tournament.plan, tournament.plan.schedule
        status, reason, played = tournament.status, tournament.reason, tournament.games_played
        if status in LIVE and not self._playing:
            status = "interrupted"
        if not tournament.ended:
            played += self._director.games_in_flight(tournament.number)
            if unrecorded := self._director.unrecorded_pause(tournament.number):
                status, reason = "paused", unrecorded
        outcome = self._store.tournaments.outcome(tournament.number) if plan.format.JUDGES else None
        return TournamentInfo(
            id=tournament.id,
            name=tournament.name,
            kind=tournament.kind,
            owner=tournament.owner,
            status=status,
            reason=reason,
            bots=tuple(plan.labels),
            variants=schedule.variants,
            players=schedule.players,
            deals=schedule.deals,
            games=schedule.games,
            games_played=min(schedule.games, played),
            matches=schedule.match_count,
            matches_played=tournament.matches_played,
            faults=tournament.faults,
            seed_hash=seed_hash(tournament.seed),
            plan_hash=plan.hash(tournament.seed),
            seed=tournament.seed if tournament.ended else None,
            runner=tournament.runner,
            created=tournament.created,
            ended=tournament.ended,
            pruned=tournament.pruned,
            **plan.format.describe(outcome) if outcome else {},
        )
