"""Hiding whose bots are whose, from all but admins."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message

from crazy8_arena.names import LOCAL_USER, SAMPLE_OWNER
from crazy8_arena.service.people.access import Caller
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament

M = TypeVar("M", bound=Message)


class Privacy:
    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def hidden(self) -> bool:
        return self._store.pseudonyms.in_use() is not None

    def hide(self, caller: Caller, hidden: bool) -> int:
        """Returns how many tournaments only admins can now export."""
        caller.require_admin("hide owners" if hidden else "show owners")
        self._store.pseudonyms.use(hidden)
        earlier = self._store.tournaments.find(pruned=False) if hidden else []
        return sum(t.kind != "private" and not self.may_export(Caller(""), t) for t in earlier)

    def naming(self, caller: Caller) -> Callable[[str], str]:
        """From an owner to what this caller may call them."""
        pseudonym = self._store.pseudonyms.in_use()
        return lambda owner: pseudonym(owner) if pseudonym and not caller.controls(owner) else owner

    def conceal(self, caller: Caller, message: M) -> M:
        """Changes every `owner` in it, at any depth."""
        if not caller.admin and _has_owners(message.DESCRIPTOR) and self.hidden:
            _rename(message, self.naming(caller))
        return message

    def may_export(self, caller: Caller, tournament: StoredTournament) -> bool:
        """A plan that was made without pseudonyms has names in its hash, so its export must keep them."""
        if caller.admin or tournament.plan.pseudonyms or not self.hidden:
            return True
        return all(caller.owns(b.owner) or b.owner in (LOCAL_USER, SAMPLE_OWNER) for b in tournament.plan.entrants)


@cache
def _has_owners(kind: Descriptor) -> bool:
    return any(
        field.name == "owner" or (field.message_type and _has_owners(field.message_type)) for field in kind.fields
    )


def _rename(message: Any, naming: Callable[[str], str]) -> None:
    for field, value in message.ListFields():
        if field.name == "owner":
            message.owner = naming(value)
        elif field.message_type and _has_owners(field.message_type):
            for part in [value] if isinstance(value, Message) else value:
                _rename(part, naming)
