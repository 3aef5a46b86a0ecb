"""When submissions close, for everyone and for those with an extension."""

from __future__ import annotations

from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.teams import find_person
from crazy8_arena.store.bots import Version
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.store import Store
from crazy8_arena.tournament.config import read_deadline
from crazy8_sdk.client.results import Extension

_DEADLINE = "deadline"


class Deadlines:
    """Lateness is never stored, so it follows every change of a deadline or a team."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def general(self) -> str | None:
        return self._store.database.setting(_DEADLINE)

    def of(self, owner: str) -> str | None:
        """An extension never leaves its owner less time than the others have."""
        general = self.general
        return general and max(general, self._store.people.extension(owner) or general)

    def is_late(self, version: Version, owner: str) -> bool:
        """`owner` is whoever has the bot now."""
        deadline = self.of(owner)
        return bool(deadline and version.arrived and version.arrived > deadline)

    def status(self, version: Version, owner: str) -> str:
        return "late" if self.is_late(version, owner) else "on_time"

    def set(self, caller: Caller, deadline: str | None) -> None:
        caller.require_admin("set the deadline")
        self._store.database.set_setting(_DEADLINE, _stamp(deadline))

    def extend(self, caller: Caller, name: str, deadline: str | None) -> Extension:
        """`name` is a user's or a team's. Taking back a team's takes back its members' too."""
        caller.require_admin("give an extension")
        people = self._store.people
        person = find_person(people, name, or_team=True)
        team = people.team(name)
        with self._store.database.write():
            for owner in [team or person.user, *(people.members(team) if team and not deadline else ())]:
                people.set_extension(owner, _stamp(deadline))
        return Extension(person.owner, self.of(person.owner))


def _stamp(deadline: str | None) -> str | None:
    return timestamp(read_deadline(deadline)) if deadline else None
