"""The organiser's chores: tokens, the deadline, pruning and backups."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from crazy8_arena.errors import BadInput, NotFound, OverLimit
from crazy8_arena.names import LOCAL_USER, SAMPLE_OWNER, key, plain_name
from crazy8_arena.service.bots.submissions import DEADLINE
from crazy8_arena.service.people.access import Caller
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.store import Store
from crazy8_arena.tournament.config import read_deadline
from crazy8_sdk.client.results import Pruned, Token
from crazy8_sdk.suggest import unknown

MAX_NEW_TOKENS = 5000


class Admin:
    def __init__(self, store: Store) -> None:
        self._store = store

    def create_tokens(self, caller: Caller, users: Sequence[str], admin: bool) -> list[Token]:
        caller.require_admin("create tokens")
        if len(users) > MAX_NEW_TOKENS:
            raise OverLimit(f"that is {len(users):,} users; the limit is {MAX_NEW_TOKENS:,} at a time")
        names: dict[str, str] = {}
        for user in users:
            name = plain_name("a user's name", user)
            if key(name) in (LOCAL_USER, SAMPLE_OWNER):
                raise BadInput(f"the user name {name} is reserved")
            if key(name) in names:
                raise BadInput(f"{name} is listed twice; two people with one name would share their bots")
            names[key(name)] = name
        return self._store.tokens.create(names.values(), admin)

    def tokens(self, caller: Caller) -> list[Token]:
        caller.require_admin("list tokens")
        return self._store.tokens.all()

    def revoke(self, caller: Caller, which: str | int) -> int:
        """A user's tokens, or the one with this id. A user whose name is a number comes before an id."""
        caller.require_admin("revoke tokens")
        tokens = self._store.tokens.all()
        named = [token.id for token in tokens if isinstance(which, str) and key(token.user) == key(which)]
        chosen = named or [token.id for token in tokens if str(token.id) == str(which)]
        if not chosen:
            raise NotFound(unknown("user or token id", which, [token.user for token in tokens]))
        return self._store.tokens.revoke(chosen)

    def set_deadline(self, caller: Caller, deadline: str) -> None:
        caller.require_admin("set the deadline")
        self._store.database.set_setting(DEADLINE, timestamp(read_deadline(deadline)) if deadline else None)

    def prune(self, caller: Caller, older_than_days: float, dry_run: bool) -> Pruned:
        caller.require_admin("prune games")
        if not 0 <= older_than_days <= 36_500:
            raise BadInput(f"the age must be from 0 to 36,500 days, not {older_than_days:g}")
        before = timestamp(datetime.now(UTC) - timedelta(older_than_days))
        old = self._store.tournaments.select("ended <= ? AND NOT pruned", before)
        if old and not dry_run:
            for tournament in old:
                self._store.matches.prune(tournament.number)
            self._store.database.give_back_space()
        return Pruned(len(old), sum(tournament.games_played for tournament in old))
