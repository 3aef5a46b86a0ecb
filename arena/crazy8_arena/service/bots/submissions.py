"""Entering, checking, withdrawing and disqualifying bots."""

from __future__ import annotations

import itertools
import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from crazy8_arena.bots.package import Package
from crazy8_arena.errors import ArenaFailure, BadInput, NotAllowed, NotFound
from crazy8_arena.names import MAX_BOT_NAME, key
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.service.bots.catalogue import Candidate, Catalogue
from crazy8_arena.service.bots.trial import USUAL_PLAYERS, USUAL_VARIANTS, Report, Trials
from crazy8_arena.service.bots.uploads import Uploads
from crazy8_arena.service.isolation import Runners
from crazy8_arena.service.options import Options
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.deadlines import Deadlines
from crazy8_arena.service.people.privacy import Privacy
from crazy8_arena.service.people.teams import find_person
from crazy8_arena.store.bots import Entry
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.people import Rejection
from crazy8_arena.store.store import Store
from crazy8_arena.tournament.variants import resolve_variants
from crazy8_sdk.client.results import Submission, Verdict
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.suggest import unknown
from crazy8_sdk.v1.arena_pb2 import Upload

_LONGEST_PROBLEM = 4000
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
        self._deadlines, self._privacy = Deadlines(store), Privacy(store)
        self._lock = threading.Lock()
        self._turns: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def why_closed(self, caller: Caller) -> str | None:
        if closed := self._past_deadline(caller):
            return closed
        try:
            self._runner(trusted=self._trusts(caller), images=False)
        except ArenaFailure as failure:
            return str(failure)
        return None

    def refuse_if_closed(self, caller: Caller) -> None:
        """Ahead of `submit`, and with the same record for the class list."""
        if reason := self.why_closed(caller):
            self._note_rejection(caller, reason)
            raise NotAllowed(reason)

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
            bot = _only(uploaded or self._catalogue.resolve(caller, self._catalogue.meant(caller, ref), staging))
            if not caller.may_read_secrets_of(bot.owner):
                raise NotAllowed(f"only its owner may check {bot.name}, since that shows its output")
            spec = self._runners.choose(runner, trusted=bot.trusted, images=bool(bot.package.image), admin=caller.admin)
            return self._verdict(caller, bot, spec, staging, *games)

    def submit(
        self,
        caller: Caller,
        pieces: Iterable[Upload],
        owner: str = "",
        report: Report | None = None,
        *,
        only_own: bool = False,
    ) -> Submission:
        """What counts for the deadline is when the upload has arrived, however long its check then takes.

        An admin may name the `owner`, to enter a bot for someone else. Unless `only_own`, an admin's upload under the
        name of someone's bot is a new version of that bot.
        """
        author = self._author(caller, owner)
        try:
            submission = self._submit(caller, author, pieces, report, only_own)
        except (BadInput, NotAllowed) as refusal:
            self._note_rejection(author, str(refusal))
            raise
        if not submission.accepted:
            self._note_rejection(author, f"{submission.bot} failed its check: {submission.verdict.problem}")
        return submission

    def _submit(
        self, caller: Caller, author: Caller, pieces: Iterable[Upload], report: Report | None, only_own: bool
    ) -> Submission:
        self._require_open(caller)
        with self._store.packages.staging() as staging:
            bot = _only(list(self._uploads.receive(caller, pieces, staging).values()))
            arrived = timestamp()
            self._require_open(caller)
            self._claim(author, bot, only_own)  # so that a refusal does not wait for the check
            bot = replace(bot, trusted=bot.trusted and self._trusts(author))
            runner = self._runner(bot.trusted, bool(bot.package.image))
            verdict = self._verdict(caller, bot, runner, staging, *self._games((), ()), report)
            if not verdict.passed:
                _log.info("%s of %s failed its check", bot.name, author.user)
                return Submission(False, bot.name, None, bot.package.hash, False, (), verdict)
            self._store.packages.keep(bot.package)
            submission = self._enter(author, bot, arrived, verdict, only_own)
        self._changed()
        return submission

    def _enter(self, author: Caller, bot: Candidate, arrived: str, verdict: Verdict, only_own: bool) -> Submission:
        """During the check, someone may have taken the name, or moved the author to another team."""
        with self._store.database.write():
            author = author if author.admin else self._as_entrant(author.user)
            name, owner = self._claim(author, bot, only_own)
            before, wanted = self._bots.entry(name), bot.sent_as if key(name) != key(bot.sent_as) else None
            version = self._bots.submit(name, owner, bot.package.hash, bot.trusted, arrived)
            if wanted:
                self._bots.set_wanted(name, wanted)
            most = self._store.ladder.bots_per_user
            replaced = tuple(self._bots.keep_newest_active(owner, most) if most else ())
            self._store.people.set_rejection(owner, None)
        unchanged = before is not None and before.latest.id == version.id
        made, late = version.entrant, self._deadlines.is_late(version, owner)
        _log.info("%s of %s is accepted", made.label, owner)
        return Submission(True, made.name, made.version, made.hash, unchanged, replaced, verdict, wanted, late, owner)

    def withdraw(self, caller: Caller, name: str) -> None:
        bot = self._entry(self._catalogue.meant(caller, name)).latest.entrant
        if not caller.controls(bot.owner):
            raise NotAllowed(f"{bot.name} belongs to {self._privacy.naming(caller)(bot.owner)}")
        if closed := self._past_deadline(caller):
            raise NotAllowed(f"{closed}, so you could not enter {bot.name} again; ask an admin to withdraw it")
        self._bots.set_status(bot.name, "withdrawn")
        self._changed()

    def disqualify(self, caller: Caller, name: str, undo: bool) -> None:
        caller.require_admin("disqualify a bot")
        self._bots.set_disqualified(self._entry(self._catalogue.meant(caller, name)).latest.entrant.name, not undo)
        self._changed()

    def source(self, caller: Caller, ref: str) -> Package:
        bot = self._catalogue.find(caller, self._catalogue.meant(caller, ref)).entrant
        if not caller.may_read_secrets_of(bot.owner):
            raise NotAllowed(f"only its owner and admins may read the code of {bot.name}")
        return self._catalogue.files(bot)

    def _past_deadline(self, caller: Caller) -> str | None:
        deadline = self._deadlines.of(caller.owner)
        late = deadline and timestamp() > deadline and not caller.admin
        return f"submissions closed at {deadline}" if late else None

    def _trusts(self, caller: Caller) -> bool:
        """Where there are entrants, even the organiser's submissions may be other people's code."""
        return caller.is_local and not self._options.shared

    def _author(self, caller: Caller, owner: str) -> Caller:
        if not owner or caller.owns(owner) or key(owner) == key(caller.user):
            return caller
        caller.require_admin("submit for someone else")
        return self._as_entrant(owner)

    def _as_entrant(self, name: str) -> Caller:
        person = find_person(self._store.people, name, or_team=True)
        return Caller(person.user, team=person.team)

    def _note_rejection(self, author: Caller, problem: str) -> None:
        """A traceback's last lines say most."""
        half = _LONGEST_PROBLEM // 2
        problem = problem if len(problem) <= _LONGEST_PROBLEM else f"{problem[:half]}\n[...]\n{problem[-half:]}"
        self._store.people.set_rejection(author.owner, Rejection(timestamp(), problem))

    def _runner(self, trusted: bool, images: bool) -> RunnerSpec:
        return self._runners.choose(None, trusted=trusted, images=images, admin=True)

    def _require_open(self, caller: Caller) -> None:
        if reason := self.why_closed(caller):
            raise NotAllowed(reason)

    def _claim(self, author: Caller, bot: Candidate, only_own: bool) -> tuple[str, str]:
        """The name that the bot is to have, and its owner."""
        name = self._bots.given_names(author.owner).get(key(bot.sent_as), bot.sent_as)
        entry = self._bots.entry(name)
        if entry and (author.owns if only_own else author.controls)(entry.latest.entrant.owner):
            if entry.status == "disqualified":
                raise NotAllowed(f"{entry.latest.entrant.name} has been disqualified")
            return name, entry.latest.entrant.owner
        if not entry and not self._is_house_bot(name):
            return name, author.owner
        if bot.named:
            holder = entry and self._privacy.naming(author)(entry.latest.entrant.owner)
            whose = holder or "one of the ladder's own bots"
            raise NotAllowed(f"the name {name} belongs to {whose}; choose another with --name")
        # By number, since a login in it could never be hidden.
        numbered = (f"{name[: MAX_BOT_NAME - len(str(n)) - 1]}-{n}" for n in itertools.count(2))
        return next(free for free in numbered if not self._bots.versions(free)), author.owner

    def _is_house_bot(self, name: str) -> bool:
        ladder = self._store.ladder.record()
        return bool(ladder and any(self._bots.version(house).entrant.is_called(name, None) for house in ladder.house))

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
        report: Report | None = None,
    ) -> Verdict:
        """One check at a time for each owner, so that nobody's slow bots can fill the pool."""
        opponent = self._catalogue.sample("random", staging).package
        with self._lock:
            turn = self._turns[caller.owner]
        with turn:
            trial = self._trials(runner, self._options.clock)
            return trial.check(bot.name, bot.package, opponent, variants, players, report)


def _only(bots: Sequence[Candidate]) -> Candidate:
    if len(bots) != 1:
        raise BadInput(f"give exactly one bot, not {len(bots)}")
    return bots[0]
