"""Who has handed in what."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from crazy8_arena.bots.manifest import files_in
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.deadlines import Deadlines
from crazy8_arena.store.bots import Entry
from crazy8_arena.store.people import StoredPerson
from crazy8_arena.store.store import Store
from crazy8_sdk.client.packing import MANIFEST
from crazy8_sdk.client.results import Person


def the_class(store: Store) -> list[StoredPerson]:
    """Admins belong to it only if they have submitted."""
    tokens = store.tokens.all()
    staff = {token.user for token in tokens} - {token.user for token in tokens if not token.admin}
    staff |= {token.user for token in tokens if token.admin and not token.revoked}
    return [person for person in store.people.all() if person.user not in staff or store.bots.entries(person.owner)]


def current(entries: Sequence[Entry]) -> list[Entry]:
    """Of one owner's: those that are active, or else the newest."""
    return [entry for entry in entries if entry.status == "active"] or list(entries[-1:])


def class_list(store: Store, caller: Caller) -> list[Person]:
    caller.require_admin("list people")
    deadlines, live = Deadlines(store), {token.user for token in store.tokens.all() if not token.revoked}
    copies = _same_files(store)

    def row(person: StoredPerson) -> Person:
        owner = person.owner
        entry, rejection = next(reversed(current(store.bots.entries(owner))), None), store.people.rejection(owner)
        counts = entry and entry.status in ("active", "disqualified")
        return Person(
            user=person.user,
            team=person.team,
            status=deadlines.status(entry.latest, owner) if entry and counts else "missing",
            bot=entry.latest.entrant.name if entry else None,
            version=entry.latest.entrant.version if entry else None,
            bot_status=entry.status if entry else None,
            submitted=entry.latest.arrived if entry else None,
            deadline=deadlines.of(owner),
            rejected=rejection.arrived if rejection else None,
            problem=rejection.problem if rejection else None,
            same_files=tuple(sorted(copies[owner] - {owner})),
            revoked=person.user not in live,
            details=person.details,
        )

    return [row(person) for person in the_class(store)]


def _same_files(store: Store) -> dict[str, set[str]]:
    """For each owner, all who have a bot with the files of one of theirs, in the latest version of any name."""
    holders: dict[str, set[str]] = defaultdict(set)
    with store.packages.staging():  # so that nothing is pruned while it is read
        for bot in (entry.latest.entrant for entry in store.bots.entries()):
            holders[_fingerprint(store.packages.get(bot.hash).folder) or bot.hash].add(bot.owner)
    copies: dict[str, set[str]] = defaultdict(set)
    for owners in holders.values():
        for owner in owners:
            copies[owner] |= owners
    return copies


@lru_cache(maxsize=10_000)
def _fingerprint(folder: Path) -> str:
    """Of what the files hold, whatever they are called. The manifest has the bot's name, so it is left out."""
    digests = []
    for path in files_in(folder):
        if path.name.lower() != MANIFEST:
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").digest())
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest() if digests else ""
