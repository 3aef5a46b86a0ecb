"""Giving out tokens, to one user or to a roster, and taking them back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from crazy8_arena.errors import BadInput, NotFound, OverLimit
from crazy8_arena.names import key, owner_name
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.teams import Teams, find_person
from crazy8_arena.store.store import Store
from crazy8_sdk.client.results import Token
from crazy8_sdk.suggest import unknown

MAX_NEW_TOKENS = 5000
BY_INVITATION = "invitation"
"""The label of a token that stands behind a link, and whose secret nobody has seen."""


class Enrolment(NamedTuple):
    user: str
    team: str = ""
    details: Mapping[str, str] | None = None


class Users:
    def __init__(self, store: Store, teams: Teams, changed: Callable[[], None]) -> None:
        self._store, self._tokens, self._people = store, store.tokens, store.people
        self._teams, self._changed = teams, changed

    def create_tokens(self, caller: Caller, users: Sequence[str], admin: bool) -> list[Token]:
        return self.enrol(caller, [Enrolment(user) for user in users], admin)[0]

    def enrol(
        self, caller: Caller, roster: Sequence[Enrolment], admin: bool, only_new: bool = False, label: str | None = None
    ) -> tuple[list[Token], list[str]]:
        """The new tokens, and notes for the organiser. A roster may be stale, so it undoes no change of team."""
        caller.require_admin("create tokens")
        if len(roster) > MAX_NEW_TOKENS:
            raise OverLimit(f"that is {len(roster):,} users; the limit is {MAX_NEW_TOKENS:,} at a time")
        if admin and any(row.team for row in roster):
            raise BadInput("admins act for themselves, so they cannot be put in teams")
        with self._store.database.write():
            names, notes = self._names(roster), []
            earlier = set(filter(self._people.find, names))
            known = earlier if only_new else set()
            live = {key(token.user) for token in self._tokens.all() if not token.revoked}
            if barred := [name for name in names if name in known and key(name) not in live]:
                notes.append(f"No token was made for those whose tokens are revoked: {', '.join(barred)}.")
            for name in names:  # all first, so that no team can take the name of one who is further down
                self._people.add(name)
            for name, row in zip(names, roster, strict=True):
                notes += self._record(name, row, name in earlier)
            made = self._tokens.create([name for name in names if name not in known], admin, label)
        self._changed()
        return made, notes

    def _names(self, roster: Sequence[Enrolment]) -> list[str]:
        names: dict[str, str] = {}
        for row in roster:
            name = owner_name("user", row.user)
            if key(name) in names:
                raise BadInput(f"{name} is listed twice; two people with one name would share their bots")
            if self._people.team(name):
                raise BadInput(f"{name} is a team, so no user can have that name")
            names[key(name)] = name
        return list(names.values())

    def _record(self, user: str, row: Enrolment, came_earlier: bool) -> list[str]:
        if row.details:
            self._people.set_details(user, row.details)
        if not row.team.strip():
            return []
        person = find_person(self._people, user)
        if person.team and key(person.team) == key(owner_name("team", row.team)):
            return []
        if person.team or person.has_left_team:
            where = person.team or "no team"
            return [f"{person.user} stays in {where}, though the roster says {row.team}; see `arena team`."]
        joins = [f"{person.user} joins the team {row.team.strip()}."] if came_earlier else []
        return joins + self._teams.place(person, row.team)

    def tokens(self, caller: Caller) -> list[Token]:
        caller.require_admin("list tokens")
        return self._tokens.all()

    def revoke(self, caller: Caller, which: str | int) -> int:
        """A user's tokens, or the one with this id. A user whose name is a number comes before an id."""
        caller.require_admin("revoke tokens")
        tokens = self._tokens.all()
        named = [token.id for token in tokens if isinstance(which, str) and key(token.user) == key(which)]
        chosen = named or [token.id for token in tokens if str(token.id) == str(which)]
        if not chosen:
            raise NotFound(unknown("user or token id", which, [token.user for token in tokens]))
        return self._tokens.revoke(chosen)
