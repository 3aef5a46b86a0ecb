"""Moving people into and out of teams, and their bots with them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from crazy8_arena.errors import BadInput, NotFound
from crazy8_arena.names import owner_name
from crazy8_arena.service.people.access import Caller
from crazy8_arena.store.bots import Entry
from crazy8_arena.store.people import People, StoredPerson
from crazy8_arena.store.store import Store
from crazy8_sdk.suggest import unknown


def find_person(people: People, name: str, or_team: bool = False) -> StoredPerson:
    """With `or_team`, a team's name stands for its first member."""
    members = people.members(team) if or_team and (team := people.team(name)) else []
    if person := people.find(members[0] if members else name):
        return person
    known = {each for person in people.all() for each in (person.user, person.owner if or_team else person.user)}
    raise NotFound(unknown("user or team" if or_team else "user", name, sorted(known)))


class Teams:
    def __init__(self, store: Store, changed: Callable[[], None]) -> None:
        """`changed` is called when bots may have come into play or left it."""
        self._store, self._people, self._bots = store, store.people, store.bots
        self._changed = changed

    def move(self, caller: Caller, users: Sequence[str], team: str) -> list[str]:
        """Into `team` or, if that is empty, out of any. Returns what happened, in sentences."""
        caller.require_admin("change teams")
        if not users:
            raise BadInput("name at least one user")
        notes = []
        with self._store.database.write():
            moving = {find_person(self._people, user).user for user in users}
            for user in users:
                before = find_person(self._people, user)
                together = bool(team and before.team and moving.issuperset(self._people.members(before.team)))
                about_bots = self.place(before, team, together)
                now = find_person(self._people, user).team
                notes += [f"{before.user} is in {f'the team {now}' if now else 'no team'}.", *about_bots]
        self._changed()
        return notes

    def place(self, person: StoredPerson, team: str, together: bool = False) -> list[str]:
        """Within a transaction. Returns what became of bots.

        A person's bots go with them. A team's stay, until its last member leaves; all of them do, if its members
        are moving `together`.
        """
        joined = self._spelling(team) if team else None
        if joined == person.team:
            return []
        self._people.set_team(person.user, joined)
        entries, heir = self._bots.entries(person.owner), joined or person.user
        if person.team and self._people.members(person.team):
            moving = [entry for entry in entries if entry.latest.author == person.user and not together]
            staying = [entry for entry in entries if entry not in moving]
            return self._hand_over(moving, heir) + self._fill_gap(person.team, moving, staying)
        if person.team:
            self._people.hand_over_extension(person.team, heir)
        if rejection := self._people.rejection(person.owner):
            self._people.set_rejection(person.owner, None)
            if not self._bots.entries(heir):
                self._people.set_rejection(heir, rejection)
        return self._hand_over(entries, heir)

    def _spelling(self, team: str) -> str:
        name = owner_name("team", team)
        if person := self._people.find(name):
            raise BadInput(f"{person.user} is a user, so no team can have that name")
        return self._people.team(name) or name

    def _hand_over(self, entries: Sequence[Entry], heir: str) -> list[str]:
        """The heir's own bots stay in play, and these get the room that is left, newest first."""
        most, notes = self._store.ladder.bots_per_user, []
        none_in_play = all(entry.status != "active" for entry in entries)
        for entry in reversed(entries):
            name, active = entry.latest.entrant.name, [e for e in self._bots.entries(heir) if e.status == "active"]
            self._bots.hand_over(entry, heir)
            outcome = ""
            if entry.status == "active" and most and len(active) >= most:
                self._bots.set_status(name, "replaced")
                outcome = f", and is out of play, since {heir} has {active[-1].latest.entrant.name}"
            elif entry.status == "replaced" and entry is entries[-1] and none_in_play and not active:
                self._bots.set_status(name, "active")
                outcome = ", and is in play again"
            notes.append(f"{name} now belongs to {heir}{outcome}.")
        if most:  # a disqualified bot gives up its place, or lifting that would put one too many in play
            self._bots.keep_newest_active(heir, most)
        return notes

    def _fill_gap(self, team: str, gone: Sequence[Entry], staying: Sequence[Entry]) -> list[str]:
        """If someone has taken the team's only active bot along, the one that last made room comes back."""
        if all(entry.status != "active" for entry in gone) or any(entry.status == "active" for entry in staying):
            return []
        replaced = [entry.latest.entrant.name for entry in staying if entry.status == "replaced"]
        if not replaced:
            return [f"{team} now has no bot in play."]
        self._bots.set_status(replaced[-1], "active")
        return [f"{replaced[-1]} is in play again for {team}."]
