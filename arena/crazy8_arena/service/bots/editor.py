"""The text of a one-file Python bot that is edited in the browser."""

from __future__ import annotations

import contextlib
import io
from dataclasses import dataclass
from functools import partial

from crazy8_arena.bots.starters import starter_bot
from crazy8_arena.errors import ArenaProblem, OverLimit
from crazy8_arena.service.bots.attempts import Attempts
from crazy8_arena.service.bots.catalogue import Catalogue
from crazy8_arena.service.people.access import Caller
from crazy8_arena.store.bots import Version
from crazy8_arena.store.store import Store
from crazy8_sdk.client.packing import MANIFEST, read_manifest

FILE = "bot.py"
LONGEST_KB = 256
# Not the user's, since owners may be hidden later.
_FIRST_NAME = "my-bot"
# Or in an admin's commands, the name that entrants start with could come to mean the admin's own bot.
_ADMINS_FIRST_NAME = "staff-bot"
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Text:
    name: str
    text: str
    saved: str | None = None
    """When, if it is an edit that has not been accepted."""
    source: str | None = None
    """The version that it comes from, like `mine@3`."""


class Editor:
    def __init__(self, store: Store, catalogue: Catalogue, attempts: Attempts) -> None:
        self._store, self._catalogue, self._attempts = store, catalogue, attempts

    def open(self, caller: Caller) -> Text:
        """Their own edit until it has been accepted; then their bot, which may have changed by other ways."""
        edit = self._store.edits.of(caller.user)
        return Text(*edit) if edit else self.current(caller) or self.template(caller)

    def template(self, caller: Caller) -> Text:
        return Text(self.usual_name(caller), starter_bot())

    def current(self, caller: Caller) -> Text | None:
        """Their bot, if one Python file is all that it runs on."""
        if not (version := self._newest(caller)):
            return None
        with contextlib.suppress(ArenaProblem, UnicodeError):
            package = self._catalogue.files(version.entrant)
            others = (path for path in package.folder.iterdir() if path.name not in (package.entry, MANIFEST))
            if not package.entry or not all(path.match("test_*.py") for path in others):
                return None
            file = package.folder / package.entry
            if file.stat().st_size <= LONGEST_KB << 10 and read_manifest(package.folder).keys() <= {"name", "entry"}:
                return Text(version.entrant.name, file.read_text(encoding="utf-8-sig"), source=version.entrant.label)
        return None

    def usual_name(self, caller: Caller) -> str:
        version = self._newest(caller)
        return version.entrant.name if version else _ADMINS_FIRST_NAME if caller.admin else _FIRST_NAME

    def save(self, caller: Caller, name: str, text: str) -> None:
        if len(text.encode()) > LONGEST_KB << 10:
            raise OverLimit(f"the editor takes up to {LONGEST_KB} kB; upload a longer bot as a file")
        self._store.edits.save(caller.user, name[:_LONGEST_NAME], text)

    def submit(self, caller: Caller, name: str, text: str) -> None:
        """It is saved first, so that no refusal can lose it. A name that is taken gets a number."""
        self.save(caller, name, text)
        forget = partial(self._store.edits.forget, caller.user, text)
        self._attempts.begin(
            caller, FILE, io.BytesIO(text.encode()), "", name.strip() or self.usual_name(caller), forget
        )

    def _newest(self, caller: Caller) -> Version | None:
        entries = self._store.bots.entries(caller.owner)
        return entries[-1].latest if entries else None
