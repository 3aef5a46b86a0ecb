"""From the way a user names a bot to its files."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crazy8_arena.bots.manifest import read_package
from crazy8_arena.bots.package import Package
from crazy8_arena.bots.samples import samples
from crazy8_arena.errors import ArenaFailure, BadInput, NotAllowed, NotFound
from crazy8_arena.names import EVERY_BOT, SAMPLE_OWNER, as_listed, key, split_version
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.deadlines import Deadlines
from crazy8_arena.store.bots import Version
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.store import Store
from crazy8_arena.tournament.plan import Entrant
from crazy8_sdk.client.results import BotInfo
from crazy8_sdk.suggest import unknown


@dataclass(frozen=True)
class Candidate:
    """A bot that a request names. Unless it has a `version`, its files are only staged."""

    ref: str
    name: str
    owner: str
    package: Package
    trusted: bool
    version: Version | None = None
    named: bool = False
    """Whether its name was chosen for this upload, rather than taken from its files."""
    sent_as: str = ""
    """An upload's name as it came."""


class Catalogue:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._deadlines = Deadlines(store)

    def meant(self, caller: Caller, ref: str) -> str:
        """`ref` as the arena lists it, which is how every other method here takes it."""
        return as_listed(ref, self._store.bots.given_names(caller.owner))

    def resolve(self, caller: Caller, ref: str, staging: Path) -> list[Candidate]:
        """The bots that `ref` stands for, if they may play for this caller: one, or several for "all"."""
        name, number = split_version(ref)
        if key(ref) == EVERY_BOT:
            return [self.stored(version.entrant.name, version) for version in self._store.bots.active()]
        if key(name) in samples() and number is None:
            return [self.sample(key(name), staging)]
        version = self.find(caller, ref)
        entry = self._store.bots.entry(name) if version.submitted else None
        if entry and entry.status == "disqualified" and not caller.admin:
            raise NotAllowed(f"{version.entrant.name} has been disqualified")
        if entry and entry.status == "withdrawn" and not caller.controls(entry.latest.entrant.owner):
            raise NotAllowed(f"{version.entrant.name} has been withdrawn by its owner")
        return [self.stored(ref, version)]

    def require_qualified(self, bots: Sequence[Candidate]) -> None:
        """For a public tournament. In private an admin may still study a disqualified bot."""
        for bot in bots:
            entry = self._store.bots.entry(bot.name)
            submitted = bot.version and bot.version.submitted
            if entry and entry.status == "disqualified" and (submitted or entry.latest.entrant.owner == bot.owner):
                raise NotAllowed(
                    f"{bot.name} has been disqualified, so it cannot play in a public tournament; "
                    "set private = true, or use `arena disqualify --undo`"
                )

    def sample(self, name: str, staging: Path) -> Candidate:
        """Samples are snapshotted like any bot, so a new release cannot change a tournament under way."""
        folder = staging / f"sample-{name}"
        folder.mkdir(exist_ok=True)
        shutil.copyfile(samples()[name], folder / "bot.py")
        for path in (folder, folder / "bot.py"):
            path.chmod(0o755)
        return Candidate(name, name, SAMPLE_OWNER, read_package(folder), trusted=True)

    def find(self, caller: Caller, ref: str) -> Version:
        """A submitted version, or else one that the caller once gave to a tournament."""
        name, number = split_version(ref)
        entry = self._store.bots.entry(name)
        if entry and number is None:
            return entry.latest
        versions = self._visible(caller, self._store.bots.versions(name))
        matching = [version for version in versions if number in (None, version.entrant.version)]
        if matching:
            return max(matching, key=lambda version: (version.submitted, version.entrant.version))
        if versions:
            known = ", ".join(str(version.entrant.version) for version in versions[-20:])
            raise NotFound(f"{versions[0].entrant.name} has no version {number}; it has {known}")
        if key(name) in samples():
            raise NotFound(f"the sample {key(name)} has not played in this arena yet")
        names = [version.entrant.name for version in self._visible(caller, self._store.bots.versions())]
        raise NotFound(unknown("bot", name, [*samples(), *names]))

    def files(self, bot: Entrant) -> Package:
        try:
            return self._store.packages.get(bot.hash)
        except ArenaFailure:
            if bot.hash in self._store.packages.stored() | self._store.bots.needed_hashes(timestamp()):
                raise
            raise NotFound(f"the files of {bot.label} have been pruned; only its results remain") from None

    def keep(self, candidates: Sequence[Candidate]) -> list[Version]:
        """Store whatever is only staged."""
        for candidate in candidates:
            if candidate.version is None:
                self._store.packages.keep(candidate.package)
        bots = self._store.bots
        return [c.version or bots.snapshot(c.name, c.owner, c.package.hash, c.trusted) for c in candidates]

    def listing(self, caller: Caller, all_versions: bool) -> list[BotInfo]:
        entries = {key(entry.latest.entrant.name): entry for entry in self._store.bots.entries()}
        statuses = {entry.latest.id: entry.status for entry in entries.values()}
        newest: dict[tuple[object, ...], BotInfo] = {}
        for version in self._visible(caller, self._store.bots.versions()):
            bot = version.entrant
            status = statuses.get(version.id, "superseded" if version.submitted else "unsubmitted")
            if bot.owner != SAMPLE_OWNER and (all_versions or status != "superseded"):
                row = (key(bot.name), bot.owner, bot.version if all_versions else status)
                owner = entries[key(bot.name)].latest.entrant.owner if version.submitted else bot.owner
                late = caller.controls(owner) and self._deadlines.is_late(version, owner)
                newest[row] = BotInfo(bot.name, bot.version, bot.owner, status, bot.hash, version.created, late)
        known = sorted(newest.values(), key=lambda info: (key(info.bot), info.version or 0))
        return known + [BotInfo(name, None, SAMPLE_OWNER, "sample", None, None) for name in samples()]

    def submitted_by(self, caller: Caller) -> list[Version]:
        """Every submitted version of the bots that are now theirs, oldest first."""
        names = [entry.latest.entrant.name for entry in self._store.bots.entries(caller.owner)]
        versions = [version for name in names for version in self._store.bots.versions(name) if version.submitted]
        return sorted(versions, key=lambda version: version.id)

    def stored(self, ref: str, version: Version) -> Candidate:
        bot = version.entrant
        return Candidate(ref, bot.name, bot.owner, self.files(bot), version.trusted, version)

    @staticmethod
    def is_visible(caller: Caller, version: Version) -> bool:
        return version.submitted or caller.owns(version.entrant.owner) or version.entrant.owner == SAMPLE_OWNER

    def _visible(self, caller: Caller, versions: list[Version]) -> list[Version]:
        return [version for version in versions if self.is_visible(caller, version)]


def require_distinct(bots: Sequence[Candidate]) -> None:
    """Two bots may share a name only as different stored versions of it, or as one such and a new file."""
    by_name: dict[str, list[Candidate]] = {}
    for bot in bots:
        for other in by_name.setdefault(key(bot.name), []):
            both = f"{other.ref} and {bot.ref}"
            numbered = any(one.version and "@" in one.ref for one in (other, bot))
            handed_over = all(one.version and one.version.submitted for one in (other, bot))
            if not numbered or (other.owner != bot.owner and not handed_over):
                hint = "list it once" if other.ref == bot.ref else "rename one with NAME=PATH"
                raise BadInput(f"two bots are called {bot.name} ({both}); {hint}")
            if other.package.hash == bot.package.hash:
                raise BadInput(
                    f"{both} are the same version of {bot.name}; rename a file with NAME=PATH to play it twice"
                )
        by_name[key(bot.name)].append(bot)
