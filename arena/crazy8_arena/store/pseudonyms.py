"""What stands for an owner's name while the organiser hides those."""

from __future__ import annotations

import hmac
import secrets
from collections.abc import Callable

from crazy8_arena.names import LOCAL_USER, PSEUDONYM_START, SAMPLE_OWNER
from crazy8_arena.store.database import Database


class Pseudonyms:
    """Keyed by a secret, since anyone could hash a class list."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def in_use(self) -> Callable[[str], str] | None:
        """From an owner to their pseudonym, or `None` while names are shown."""
        if not self._database.setting("owners_hidden"):
            return None
        secret = str(self._database.setting("pseudonym_secret")).encode()

        def pseudonym(owner: str) -> str:
            nobody = owner in (LOCAL_USER, SAMPLE_OWNER)
            return owner if nobody else PSEUDONYM_START + hmac.digest(secret, owner.encode(), "sha256").hex()[:10]

        return pseudonym

    def use(self, hidden: bool) -> None:
        with self._database.write():
            if not self._database.setting("pseudonym_secret"):
                self._database.set_setting("pseudonym_secret", secrets.token_hex(32))
            self._database.set_setting("owners_hidden", "yes" if hidden else None)
