"""Signed-in browsers. Only the hashes of their cookies are kept, so a backup signs nobody in."""

from __future__ import annotations

from crazy8_arena.store.database import Database
from crazy8_arena.store.tokens import hashed


class StoredSessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, token: int, now: float, most: int) -> None:
        """Of its user's sessions, the `most` that were seen last stay."""
        with self._database.write() as sql:
            sql.execute("INSERT INTO sessions VALUES (?, ?, ?)", (hashed(name), token, now))
            sql.execute(
                "DELETE FROM sessions WHERE hash IN (SELECT s.hash FROM sessions s JOIN tokens ON id = token"
                " WHERE user_key = (SELECT user_key FROM tokens WHERE id = ?) ORDER BY seen DESC LIMIT -1 OFFSET ?)",
                (token, most),
            )

    def find(self, name: str) -> tuple[int, float] | None:
        """The id of its token, and when it was last seen."""
        rows = self._database.rows("SELECT token, seen FROM sessions WHERE hash = ?", hashed(name))
        return (rows[0][0], rows[0][1]) if rows else None

    def touch(self, name: str, now: float) -> None:
        with self._database.write() as sql:
            sql.execute("UPDATE sessions SET seen = ? WHERE hash = ?", (now, hashed(name)))

    def remove(self, name: str) -> None:
        with self._database.write() as sql:
            sql.execute("DELETE FROM sessions WHERE hash = ?", (hashed(name),))
