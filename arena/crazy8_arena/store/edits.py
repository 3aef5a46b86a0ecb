"""What each user last typed into the site's editor."""

from __future__ import annotations

from typing import NamedTuple

from crazy8_arena.store.database import Database, timestamp


class Edit(NamedTuple):
    name: str
    text: str
    saved: str


class Edits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, user: str) -> Edit | None:
        rows = self._database.rows("SELECT name, text, saved FROM edits WHERE user = ?", user)
        return Edit(*rows[0]) if rows else None

    def save(self, user: str, name: str, text: str) -> None:
        with self._database.write() as sql:
            sql.execute("INSERT OR REPLACE INTO edits VALUES (?, ?, ?, ?)", (user, name, text, timestamp()))

    def forget(self, user: str, text: str) -> None:
        """Unless they have typed on since."""
        with self._database.write() as sql:
            sql.execute("DELETE FROM edits WHERE user = ? AND text = ?", (user, text))
