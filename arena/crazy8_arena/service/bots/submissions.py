"""Entering, checking, withdrawing and disqualifying bots."""

from __future__ import annotations

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from crazy8_arena.bots.package import Package
from crazy8_arena.errors import ArenaFailure, BadInput, NotAllowed, NotFound
from crazy8_arena.names import key
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.service.bots.catalogue import Candidate, Catalogue
from crazy8_arena.service.bots.trial import USUAL_PLAYERS, USUAL_VARIANTS, Trials
from crazy8_arena.service.bots.uploads import Uploads
from crazy8_arena.service.isolation import Runners
from crazy8_arena.service.options import Options
from crazy8_arena.service.people.access import Caller
from crazy8_arena.store.bots import Entry
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.store import Store
from crazy8_arena.tournament.config import read_deadline
from crazy8_arena.tournament.variants import resolve_variants
from crazy8_sdk.client.results import Submission, Verdict
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.suggest import unknown
from crazy8_sdk.v1.arena_pb2 import Upload

_DEADLINE = "deadline"
_log = logging.getLogger(__name__)


class Submissions:
    def __init__(
        self,
        store: Store,
        options: Options,
        catalogue: Catalogue,
        uploads: Uploads,
        runners: Runners,
        trials: Trials,
        changed: Callable[[], None],
    ) -> None:
        """`changed` is called when a bot has come into play or left it."""
        self._store, self._bots, self._options = store, store.bots, options
        self._catalogue, self._uploads, self._runners = catalogue, uploads, runners
        self._trials, self._changed = trials, changed
        self._lock = threading.Lock()
        self._turns: dict[str, threading.Lock] = defaultdict(threading.Lock)

    @property
    def deadline(self) -> str | None:
        return self._store.database.setting(_DEADLINE)

    def set_deadline(self, caller: Caller, deadline: str | None) -> None:
        caller.require_admin("set the deadline")
        self._store.database.set_setting(_DEADLINE, timestamp(read_deadline(deadline)) if deadline else None)

    def why_closed(self, caller: Caller) -> str | None:
        if closed := self._past_deadline(caller):
            return closed
        try:
            self._runner(trusted=self._trusts(caller), images=False)
        except ArenaFailure as failure:
            return str(failure)
        return None

    def check(
        self,
        caller: Caller,
        ref: str,
        pieces: Iterable[Upload],
        variants: Sequence[str],
        players: Sequence[int],
        runner: str | None,
    ) -> Verdict:
        games = self._games(variants, players)
        with self._store.packages.staging() as staging:
            uploaded = list(self._uploads.receive(caller, pieces, staging).values())
            if not uploaded:
                self._uploads.count(caller)
            bot = _only(uploaded or self._catalogue.resolve(caller, ref, staging))
            if not caller.may_read_secrets_of(bot.owner):
                raise NotAllowed(f"only its owner may check {bot.name}, since that shows its output")
            spec = self._runners.choose(runner, trusted=bot.trusted, images=bool(bot.package.image), admin=caller.admin)
            return self._verdict(caller, bot, spec, staging, *games)

    def submit(self, caller: Caller, pieces: Iterable[Upload], owner: str = "") -> Submission:
        """What counts for the deadline is when the upload has arrived, however long its check then takes.

        An admin may name the `owner`, to enter a bot for someone else.
        """
        self._require_open(caller)
        author = self._author(caller, owner)
        with self._store.packages.staging() as staging:
            bot = _only(list(self._uploads.receive(caller, pieces, staging).values()))
            bot = replace(bot, trusted=bot.trusted and self._trusts(author))
            self._require_open(caller)
            self._owner_for(author, bot.name)
            runner = self._runner(bot.trusted, bool(bot.package.image))
            verdict = self._verdict(caller, bot, runner, staging, *self._games((), ()))
            if not verdict.passed:
                _log.info("%s of %s failed its check", bot.name, author.user)
                return Submission(False, bot.name, None, bot.package.hash, False, (), verdict)
            self._store.packages.keep(bot.package)
            with self._store.database.write():
                owner, before = self._owner_for(author, bot.name), self._bots.entry(bot.name)
                version = self._bots.submit(bot.name, owner, bot.package.hash, bot.trusted)
                most = self._store.ladder.bots_per_user
                replaced = self._bots.keep_newest_active(owner, most) if most else []
        self._changed()
        unchanged = before is not None and before.latest.id == version.id
        entrant = version.entrant
        _log.info("%s of %s is accepted", entrant.label, owner)
        return Submission(True, entrant.name, entrant.version, entrant.hash, unchanged, tuple(replaced), verdict)

    def withdraw(self, caller: Caller, name: str) -> None:
        bot = self._entry(name).latest.entrant
        if not caller.controls(bot.owner):
            raise NotAllowed(f"{bot.name} belongs to {bot.owner}")
        if closed := self._past_deadline(caller):
            raise NotAllowed(f"{closed}, so you could not enter {bot.name} again; ask an admin to withdraw it")
        self._bots.set_status(bot.name, "withdrawn")
        self._changed()

    def disqualify(self, caller: Caller, name: str, undo: bool) -> None:
        caller.require_admin("disqualify a bot")
        self._bots.set_disqualified(self._entry(name).latest.entrant.name, not undo)
        self._changed()

    def source(self, caller: Caller, ref: str) -> Package:
        bot = self._catalogue.find(caller, ref).entrant
        if not caller.may_read_secrets_of(bot.owner):
            raise NotAllowed(f"only its owner and admins may read the code of {bot.name}")
        return self._catalogue.files(bot)

    def _past_deadline(self, caller: Caller) -> str | None:
        deadline = self.deadline
        late = deadline and timestamp() > deadline and not caller.admin
        return f"submissions closed at {deadline}" if late else None

    def _trusts(self, caller: Caller) -> bool:
        """Where there are entrants, even the organiser's submissions may be other people's code."""
        return caller.is_local and not self._options.shared

    def _author(self, caller: Caller, owner: str) -> Caller:
        if not owner or key(owner) == key(caller.user):
            return caller
        caller.require_admin("submit for someone else")
        tokens = self._store.tokens
        if (user := tokens.user(owner)) is None:
            raise NotFound(unknown("user", owner, [token.user for token in tokens.all()]))
        return Caller(user)

    def _runner(self, trusted: bool, images: bool) -> RunnerSpec:
        return self._runners.choose(None, trusted=trusted, images=images, admin=True)

    def _require_open(self, caller: Caller) -> None:
        if reason := self.why_closed(caller):
            raise NotAllowed(reason)

    def _owner_for(self, caller: Caller, name: str) -> str:
        entry = self._bots.entry(name)
        if entry is None:
            ladder = self._store.ladder.record()
            if ladder and any(self._bots.version(house).entrant.is_called(name, None) for house in ladder.house):
                raise NotAllowed(f"the name {name} belongs to one of the ladder's own bots; choose another with --name")
            return caller.user
        bot = entry.latest.entrant
        if not caller.controls(bot.owner):
            raise NotAllowed(f"the name {bot.name} belongs to {bot.owner}; choose another with --name")
        if entry.status == "disqualified":
            raise NotAllowed(f"{bot.name} has been disqualified")
        return bot.owner

    def _entry(self, name: str) -> Entry:
        if "@" in name:
            raise BadInput("this applies to a bot as a whole, so give its name without a version")
        entry = self._bots.entry(name)
        if entry is None:
            raise NotFound(unknown("submitted bot", name, [e.latest.entrant.name for e in self._bots.entries()]))
        return entry

    def _games(self, variants: Sequence[str], players: Sequence[int]) -> tuple[Mapping[str, Rules], Sequence[int]]:
        """By default a bot is tried on what the ladder plays."""
        ladder = self._options.ladder
        players = list(dict.fromkeys(players or (ladder.players if ladder else USUAL_PLAYERS)))
        names = variants or (ladder.variants if ladder else USUAL_VARIANTS)
        return resolve_variants(names, ladder.rules if ladder else {}, players), players

    def _verdict(
        self,
        caller: Caller,
        bot: Candidate,
        runner: RunnerSpec,
        staging: Path,
        variants: Mapping[str, Rules],
        players: Sequence[int],
    ) -> Verdict:
        """One check at a time for each user, so that nobody's slow bots can fill the pool."""
        opponent = self._catalogue.sample("random", staging).package
        with self._lock:
            turn = self._turns[caller.user]
        with turn:
            trial = self._trials(runner, self._options.clock)
            return trial.check(bot.name, bot.package, opponent, variants, players)


def _only(bots: Sequence[Candidate]) -> Candidate:
    if len(bots) != 1:
        raise BadInput(f"give exactly one bot, not {len(bots)}")
    return bots[0]
