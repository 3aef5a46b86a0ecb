"""One arena: a data folder, and the parts that work on it."""

from __future__ import annotations

import contextlib
from dataclasses import asdict, replace
from pathlib import Path

from crazy8_arena.errors import ArenaFailure, BadInput, NotAllowed
from crazy8_arena.runners.log import LOG_LIMIT
from crazy8_arena.runners.registry import runner_for
from crazy8_arena.service.bots.catalogue import Catalogue
from crazy8_arena.service.bots.submissions import DEADLINE, Submissions
from crazy8_arena.service.bots.uploads import Uploads
from crazy8_arena.service.isolation import Runners
from crazy8_arena.service.ladder.rounds import Ladder
from crazy8_arena.service.options import Mode, Options, settled
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.admin import Admin
from crazy8_arena.service.results.games import Games
from crazy8_arena.service.results.scopes import LadderRecord, Scope, Scopes
from crazy8_arena.service.results.standings import Standings
from crazy8_arena.service.tournaments.director import Director
from crazy8_arena.service.tournaments.drafts import Starting
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import LIVE, StoredTournament
from crazy8_arena.workers.pool import LocalPool, Pool, usual_workers
from crazy8_sdk.client import packing
from crazy8_sdk.client.results import Info, TournamentInfo


class Arena:
    """Unless it is a reader, whoever makes one must hold the data folder's lock."""

    def __init__(self, data: Path, options: Options, pool: Pool) -> None:
        self.hosted = options.mode is Mode.HOSTED
        playing = options.mode is not Mode.READER
        self.store = store = Store(data, create=playing)
        self.options = options = settled(options, store)
        self.pool = pool
        self._spare_pool = LocalPool(usual_workers())  # it starts no worker until it is used
        self.runners = Runners(options, store.database.setting("arena_id") or "")
        self.catalogue = Catalogue(store)
        self.uploads = Uploads(options.quotas.uploads_per_hour, store, options.quotas.stored_mb)
        self.scopes = Scopes(store, playing)
        self.standings = Standings(store)
        self.games = Games(store, self.scopes, self.catalogue)
        self.admin = Admin(store)
        self.director = Director(store, self.pool, self.runners, self._rate)
        self.starting = Starting(self)
        self.submissions = Submissions(self)
        self.ladder = Ladder(self)
        if playing:
            store.packages.clear_staging()
            for tournament in store.tournaments.select("status IN (?, ?)", *LIVE):
                store.tournaments.set_status(tournament.number, "interrupted")

    @property
    def trial_pool(self) -> Pool:
        """No check may wait behind long matches. While none can, the workers that are already warm will do."""
        free = isinstance(self.pool, LocalPool) and not self.hosted and self.director.idle
        return self.pool if free else self._spare_pool

    def pick_up_work(self) -> None:
        for tournament in self.store.tournaments.unfinished():
            self.director.enqueue(tournament)
        self.ladder.start()

    def stop_playing(self) -> None:
        self.ladder.stop()
        self.director.stop()
        self.pool.close()
        self._spare_pool.close()

    def progress(self, caller: Caller, ref: str) -> TournamentInfo:
        return self.describe(self.scopes.find(caller, ref))

    def describe(self, scope: Scope) -> TournamentInfo:
        tournament = scope.tournament
        info = self.scopes.info(scope, self.director.games_in_flight(tournament.number) if tournament else 0)
        if tournament and not info.ended and (reason := self.director.unrecorded_pause(tournament.number)):
            info = replace(info, status="paused", reason=reason)
        if tournament and tournament.plan.comparison:
            return replace(info, comparison=self.store.tournaments.comparison(tournament.number))
        return info

    def resume(self, caller: Caller, ref: str) -> TournamentInfo:
        if not ref:
            waiting = [t for t in self.store.tournaments.unfinished() if t.owner == caller.user and t.kind != "ladder"]
            ref = waiting[-1].id if waiting else ""
        tournament = self._controlled(caller, ref, "resume")
        if tournament.status == "cancelled":
            raise BadInput(f"{tournament.id} was cancelled, which is final: its seed is now public")
        if not tournament.ended:
            self.director.enqueue(tournament)
        return self.progress(caller, tournament.id)

    def cancel(self, caller: Caller, ref: str) -> TournamentInfo:
        tournament = self._controlled(caller, ref, "cancel")
        if tournament.status == "finished":
            raise BadInput(f"{tournament.id} has already finished")
        self.director.cancel(tournament.number)
        return self.progress(caller, tournament.id)

    def info(self, caller: Caller) -> Info:
        from importlib.metadata import version  # slow, and only needed here

        ladder, runner = LadderRecord.load(self.store), self._submission_runner
        limits = {
            **asdict(self.ladder.clock),
            **(asdict(self.options.runner_spec.limits) if runner != "process" else {}),
            "log_kb": LOG_LIMIT >> 10,
            "upload_mb": packing.MAX_UPLOAD_MB,
            "unpacked_mb": packing.MAX_UNPACKED_MB,
            "files": packing.MAX_FILES,
            **(asdict(self.options.quotas) if self.hosted else {}),
            **({"bots_per_user": self.ladder.bots_per_user} if self.ladder.bots_per_user else {}),
        }
        return Info(
            version=version("crazy8-arena"),
            user=caller.user,
            admin=caller.admin,
            hosted=self.hosted,
            runner=runner,
            closed=self.submissions.why_closed(caller),
            deadline=self.store.database.setting(DEADLINE),
            workers=self.pool.capacity(),
            limits=limits,
            libraries=self._libraries,
            ladder_variants=tuple(ladder.settings) if ladder else (),
            ladder_players=tuple(ladder.players) if ladder else (),
        )

    @property
    def _submission_runner(self) -> str | None:
        try:
            return self.runners.isolating().name if self.options.shared else "process"
        except ArenaFailure:
            return None

    @property
    def _libraries(self) -> dict[str, str]:
        name = self._submission_runner
        return runner_for(self.runners.spec(name)).libraries() if name else {}

    def _controlled(self, caller: Caller, ref: str, deed: str) -> StoredTournament:
        tournament = self.scopes.find(caller, ref).tournament
        if tournament is None:
            raise BadInput(f"the ladder runs by itself; to {deed} one of its rounds, give that round's id")
        if not caller.admin and (tournament.kind != "private" or tournament.owner != caller.user):
            raise NotAllowed(f"only an admin may {deed} a public tournament")
        return tournament

    def _rate(self, tournament: StoredTournament) -> None:
        """So that the table is ready when the tournament is. Whoever asks for it is told if the fit fails."""
        with contextlib.suppress(ArenaFailure):
            self.standings.refresh(Scope(self.store, tournament))
