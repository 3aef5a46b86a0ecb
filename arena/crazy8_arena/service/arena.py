"""One arena: a data folder, and the parts that work on it."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import TimeControl
from crazy8_arena.runners import building
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.runners.languages import find_languages
from crazy8_arena.runners.log import LOG_LIMIT
from crazy8_arena.runners.registry import runner_for
from crazy8_arena.service.bots.attempts import Attempts
from crazy8_arena.service.bots.catalogue import Catalogue
from crazy8_arena.service.bots.editor import Editor
from crazy8_arena.service.bots.submissions import Submissions
from crazy8_arena.service.bots.trial import Trial
from crazy8_arena.service.bots.uploads import Uploads
from crazy8_arena.service.course.status import Statuses
from crazy8_arena.service.isolation import Runners
from crazy8_arena.service.ladder.serving import Ladder
from crazy8_arena.service.ladder.setup import LadderSetup
from crazy8_arena.service.ladder.timekeeping import Timekeeping
from crazy8_arena.service.load import Load
from crazy8_arena.service.options import Mode, Options, settled
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.deadlines import Deadlines
from crazy8_arena.service.people.invitations import Invitations
from crazy8_arena.service.people.privacy import Privacy
from crazy8_arena.service.people.teams import Teams
from crazy8_arena.service.people.tokens import Users
from crazy8_arena.service.play.tables import Tables
from crazy8_arena.service.results.games import Games
from crazy8_arena.service.results.logs import LogReader
from crazy8_arena.service.results.scopes import Scopes
from crazy8_arena.service.results.standings import Standings
from crazy8_arena.service.tournaments.control import Control
from crazy8_arena.service.tournaments.cut import Cuts
from crazy8_arena.service.tournaments.director import Director
from crazy8_arena.service.tournaments.drafts import Drafts
from crazy8_arena.store.store import Store
from crazy8_arena.tournament.formats.registry import FORMATS
from crazy8_arena.workers.pool import LocalPool, Pool, usual_workers
from crazy8_sdk.client import packing
from crazy8_sdk.client.results import Info


class Arena:
    """It gives each part what that part needs, and no part knows of it.

    Unless it is a reader, whoever makes one must hold the data folder's lock.
    """

    def __init__(self, data: Path, options: Options, pool: Pool) -> None:
        playing = options.mode is not Mode.READER
        self.store = store = Store(data, create=playing)
        self.options = options = settled(options, store)
        self.pool = pool
        self._spare_pool = LocalPool(usual_workers())  # it starts no worker until it is used
        builds = str(store.packages.builds.folder)
        self.runners = runners = Runners(options, store.database.setting("arena_id") or "", builds)
        self.deadlines = Deadlines(store)
        self.privacy = Privacy(store)
        self.catalogue = catalogue = Catalogue(store)
        self.scopes = Scopes(store)
        self.standings = Standings(store)
        self.games = Games(store, self.scopes, catalogue, self.privacy)
        self.logs = LogReader(store, self.scopes, catalogue)
        timekeeping = Timekeeping()
        self.director = director = Director(store, pool, runners, self.standings.prepare, timekeeping)
        self.teams = Teams(store, director.notify)
        self.users = Users(store, self.teams, director.notify)
        self.invitations = Invitations(store, self.users)
        self.control = Control(store, self.scopes, director, playing)
        uploads = Uploads(options.quotas.uploads_per_hour, store, options.quotas.stored_mb)
        cuts = Cuts(store, self.scopes, self.standings, catalogue)
        self.drafts = Drafts(store, options, catalogue, uploads, runners, self._trial, director, cuts)
        self.submissions = Submissions(store, options, catalogue, uploads, runners, self._trial, director.notify)
        self.attempts = Attempts(store.packages, self.submissions)
        self.editor = Editor(store, catalogue, self.attempts)
        self.ladder_setup = LadderSetup(store, catalogue, uploads, runners, self._trial, self.deadlines)
        self.ladder = Ladder(store, runners, director, timekeeping, options.ladder)
        self.statuses = Statuses(store, options, self.submissions, uploads, self.ladder, self.standings)
        self.tables = Tables(store, options, catalogue, runners)
        if playing:
            store.packages.clear_staging()
            for tournament in store.tournaments.find(live=True):
                store.tournaments.set_status(tournament.number, "interrupted")

    def pick_up_work(self) -> None:
        self.ladder.start()  # first, so that its unfinished rounds are timed from their first heat
        self.director.pick_up_work()

    def stop_playing(self) -> None:
        self.tables.stop()
        self.ladder.stop()
        self.director.stop()
        self.pool.close()
        self._spare_pool.close()

    def info(self, caller: Caller, languages: bool = False) -> Info:
        from importlib.metadata import version  # slow, and only needed here

        ladder, runner = self.store.ladder.record(), self._submission_runner
        limits = {
            **asdict(self.options.clock),
            **(asdict(self.options.runner_spec.limits) if runner != "process" else {}),
            **(building.stated_limits() if runner != "process" else {}),
            "log_kb": LOG_LIMIT >> 10,
            "upload_mb": packing.MAX_UPLOAD_MB,
            "unpacked_mb": packing.MAX_UNPACKED_MB,
            "files": packing.MAX_FILES,
            **(asdict(self.options.quotas) if self.options.hosted else {}),
            **({"bots_per_user": self.store.ladder.bots_per_user} if self.store.ladder.bots_per_user else {}),
        }
        return Info(
            version=version("crazy8-arena"),
            user=caller.user,
            admin=caller.admin,
            hosted=self.options.hosted,
            runner=runner,
            closed=self.submissions.why_closed(caller),
            deadline=self.deadlines.of(caller.owner),
            workers=self.pool.capacity(),
            limits=limits,
            libraries=self._libraries,
            languages=find_languages(self.runners.spec(runner)) if runner and languages else {},
            ladder_variants=tuple(ladder.settings) if ladder else (),
            ladder_players=tuple(ladder.players) if ladder else (),
            ladder_paused=self.store.ladder.paused,
            team=caller.team,
            owners_hidden=self.privacy.hidden,
            given_names=self.store.bots.given_names(caller.owner),
            formats=tuple(format.NAME for format in FORMATS),
        )

    def load(self, caller: Caller) -> Load:
        caller.require_admin("see the queue and the workers")
        return Load(
            workers=self.pool.capacity(),
            on_cluster=bool(self.options.cluster),
            runner=self._submission_runner,
            ladder=self.ladder.state,
            queue=self.ladder.queue(),
            tournaments=self.director.live()[::-1],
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

    def _trial(self, runner: RunnerSpec, clock: TimeControl) -> Trial:
        """No check may wait behind long matches. While none can, the workers that are already warm will do."""
        free = isinstance(self.pool, LocalPool) and not self.options.hosted and self.director.idle
        paces = None if self.options.mode is Mode.READER else self.store.paces
        return Trial(self.pool if free else self._spare_pool, runner, clock, paces)
