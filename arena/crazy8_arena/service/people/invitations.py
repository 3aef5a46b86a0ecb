"""Links that let people in through the web site: one for a whole class, or one for each person."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from crazy8_arena.errors import BadInput, NotAllowed, NotFound
from crazy8_arena.names import key, owner_name
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.tokens import BY_INVITATION, Enrolment, Users
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.store import Store
from crazy8_arena.tournament.config import read_deadline
from crazy8_sdk.client.results import Invitation

_WEB_URL = "web_url"
_STAFF = ("admin", "administrator", "organiser", "organizer", "root", "staff")
_ID_DIGITS = 5  # `arena token revoke 12` would take a user of that name before the token
_MOST_NAMED = 10
_WHY_CLOSED = {"revoked": "has been revoked", "used_up": "has been used up", "expired": "has expired"}


class Invitations:
    """Whoever joins gets a token whose secret nobody sees. It stands behind their session, and is revoked as any is."""

    def __init__(self, store: Store, users: Users) -> None:
        self._store, self._stored, self._users = store, store.invitations, users

    def lead_to(self, web_url: str | None) -> None:
        """It is kept, so that links can be made while the server is stopped."""
        self._store.database.set_setting(_WEB_URL, web_url)

    def create(
        self, caller: Caller, roster: Sequence[Enrolment], uses: int | None, expires: str | None, only_new: bool = False
    ) -> tuple[list[Invitation], list[str]]:
        """A link for each person in `roster` or, if that is empty, one for anybody. Also notes for the organiser."""
        caller.require_admin("invite people")
        if not (url := self._store.database.setting(_WEB_URL)):
            raise BadInput("a link needs the web site; start `arena serve` with --web first")
        if uses is not None and uses < 1:
            raise BadInput("a link needs at least one use")
        ends = timestamp(read_deadline(expires)) if expires else None
        if ends and ends <= timestamp():
            raise BadInput(f"the link would have expired already, at {ends}")
        with self._store.database.write():
            if roster:
                known = {person.user for person in self._store.people.all()}
                tokens, notes = self._users.enrol(caller, roster, False, only_new, BY_INVITATION)
                notes += _shared_names([token.user for token in tokens if token.user in known])
                made = [self._stored.create(token.id, uses or 1, ends) for token in tokens]
            else:
                made, notes = [self._stored.create(None, uses, ends)], []
        return [replace(invitation, link=f"{url}/join/{code}") for invitation, code in made], notes

    def all(self, caller: Caller) -> list[Invitation]:
        caller.require_admin("list invitations")
        return self._stored.all()

    def revoke(self, caller: Caller, which: str) -> None:
        """By its id or its link. Those who have joined by it stay."""
        caller.require_admin("revoke invitations")
        by_id = (each for each in self._stored.all() if str(each.id) == which)
        found = next(by_id, None) or self._stored.find(which.strip().rstrip("/").rpartition("/")[2])
        if found is None:
            raise NotFound("no invitation has that id or link; `arena invite list` shows the ids")
        self._stored.revoke(found.id)

    def look_up(self, code: str) -> Invitation:
        """It uses nothing up."""
        invitation = self._stored.find(code)
        if invitation is None:
            raise NotFound("this arena does not know that link; check that you copied all of it")
        if invitation.status != "open":
            raise NotAllowed(f"this link {_WHY_CLOSED[invitation.status]}; ask the organiser for a new one")
        return invitation

    def accept(self, code: str, name: str) -> int:
        """Returns the id of the token to sign in with. A personal link ignores `name`."""
        with self._store.database.write():  # one transaction, so no two people get the last use, or one name
            token = self._stored.use(self.look_up(code).id)
            return token or self._store.tokens.create([self._free(name)], False, BY_INVITATION)[0].id

    def _free(self, wanted: str) -> str:
        name, people = owner_name("user", wanted), self._store.people
        if key(name) in _STAFF or (key(name).isdecimal() and len(name) <= _ID_DIGITS):
            raise BadInput(f"the user name {name} is reserved")
        # An admin can enter a bot for someone who has never had a token.
        if people.find(name) or people.team(name) or key(name) in map(key, people.owners()):
            raise BadInput(f"the name {name} is taken; choose another, or sign in if it is yours")
        return name


def _shared_names(users: Sequence[str]) -> list[str]:
    """Someone else may have picked a name that a roster brings later."""
    if not users:
        return []
    named = ", ".join(users[:_MOST_NAMED]) + (f" and {len(users) - _MOST_NAMED:,} more" if users[_MOST_NAMED:] else "")
    return [f"The arena knows {named} already. A new link signs in as that user, and earlier ways in still work."]
