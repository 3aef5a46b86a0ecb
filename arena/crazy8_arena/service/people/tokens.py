"""Giving out tokens, and taking them back."""

from __future__ import annotations

from collections.abc import Sequence

from crazy8_arena.errors import BadInput, NotFound, OverLimit
from crazy8_arena.names import LOCAL_USER, SAMPLE_OWNER, key, plain_name
from crazy8_arena.service.people.access import Caller
from crazy8_arena.store.tokens import Tokens
from crazy8_sdk.client.results import Token
from crazy8_sdk.suggest import unknown

MAX_NEW_TOKENS = 5000


class Users:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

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
        return self._tokens.create(names.values(), admin)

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
