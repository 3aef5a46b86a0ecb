"""The tokens that a person makes for themselves, to use the command or another browser."""

from __future__ import annotations

from crazy8_arena.errors import BadInput, NotFound, OverLimit
from crazy8_arena.names import key, plain_name
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.tokens import BY_INVITATION
from crazy8_arena.store.store import Store
from crazy8_sdk.client.results import Token

MOST_OWN_TOKENS = 10
_LONGEST_LABEL = 40


def own_tokens(store: Store, caller: Caller) -> list[Token]:
    """Those that still work. An entrant's session has no say over an admin's token of the same name."""
    return [token for token in store.tokens.live(caller.user) if caller.admin or not token.admin]


def create_own_token(store: Store, caller: Caller, label: str) -> Token:
    """It has the caller's rights."""
    label = plain_name("a token's label", label.strip() or "unnamed", _LONGEST_LABEL)
    if key(label) == BY_INVITATION:
        raise BadInput(f"the label {label} is reserved")
    with store.database.write():
        held = own_tokens(store, caller)
        if not held:  # they were revoked while this request was on its way
            raise NotFound("your tokens have been revoked")
        if sum(token.label != BY_INVITATION for token in held) >= MOST_OWN_TOKENS:
            raise OverLimit(f"you can have {MOST_OWN_TOKENS} tokens; revoke one first")
        return store.tokens.create([caller.user], caller.admin, label)[0]


def revoke_own_token(store: Store, caller: Caller, which: str) -> None:
    with store.database.write():
        held = own_tokens(store, caller)
        chosen = [token.id for token in held if str(token.id) == which]
        if not chosen:
            raise NotFound("you have no such token")
        if [token.label for token in held] == [BY_INVITATION]:
            raise BadInput("that would lock you out; make a token first")
        store.tokens.revoke(chosen)
