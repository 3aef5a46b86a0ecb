"""Users' tokens. Only their hashes are kept; a token is 256 random bits, so a plain hash is enough."""

from __future__ import annotations

import secrets
import sqlite3
from collections.abc import Iterable
from hashlib import sha256

from crazy8_arena.names import key
from crazy8_arena.store.database import Database, timestamp
from crazy8_sdk.client.results import Token


def _hash(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def _token(row: sqlite3.Row, secret: str | None = None) -> Token:
    return Token(row["id"], row["user"], bool(row["admin"]), row["created"], row["revoked"], secret)


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, users: Iterable[str], admin: bool) -> list[Token]:
        made = []
        with self._database.write() as sql:
            for user in users:
                # A user keeps the spelling that they were first given, so owners compare exactly.
                known = sql.execute("SELECT user FROM tokens WHERE user_key = ?", (key(user),)).fetchone()
                secret = "c8_" + secrets.token_hex(32)
                (row,) = sql.execute(
                    "INSERT INTO tokens (user, user_key, hash, admin, created) VALUES (?, ?, ?, ?, ?) RETURNING *",
                    (known[0] if known else user, key(user), _hash(secret), admin, timestamp()),
                ).fetchall()
                made.append(_token(row, secret))
        return made

    def find(self, secret: str) -> Token | None:
        rows = self._database.rows("SELECT * FROM tokens WHERE hash = ?", _hash(secret))
        return _token(rows[0]) if rows else None

    def user(self, name: str) -> str | None:
        """The user's name as it is stored, if they have ever had a token."""
        user: str | None = self._database.value("SELECT user FROM tokens WHERE user_key = ?", key(name))
        return user

    def is_admin(self, user: str) -> bool:
        query = "SELECT 1 FROM tokens WHERE user_key = ? AND admin AND revoked IS NULL"
        return bool(self._database.value(query, key(user)))

    def all(self) -> list[Token]:
        return [_token(row) for row in self._database.rows("SELECT * FROM tokens ORDER BY id")]

    def revoke(self, ids: Iterable[int]) -> int:
        with self._database.write() as sql:
            query = "UPDATE tokens SET revoked = ? WHERE id = ? AND revoked IS NULL"
            return sql.executemany(query, [(timestamp(), token) for token in ids]).rowcount
