"""Users' tokens. Only their hashes are kept; a token is 256 random bits, so a plain hash is enough."""

from __future__ import annotations

import secrets
import sqlite3
from collections.abc import Iterable
from hashlib import sha256

from crazy8_arena.names import key
from crazy8_arena.store.database import Database, timestamp
from crazy8_arena.store.people import People
from crazy8_sdk.client.results import Token

_TOKENS = "SELECT tokens.*, team FROM tokens LEFT JOIN people ON key = user_key"


def _hash(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def _token(row: sqlite3.Row, secret: str | None = None) -> Token:
    return Token(row["id"], row["user"], bool(row["admin"]), row["created"], row["revoked"], secret, row["team"])


class Tokens:
    def __init__(self, database: Database, people: People) -> None:
        self._database = database
        self._people = people

    def create(self, users: Iterable[str], admin: bool) -> list[Token]:
        made = []
        with self._database.write() as sql:
            for user in users:
                secret = "c8_" + secrets.token_hex(32)
                sql.execute(
                    "INSERT INTO tokens (user, user_key, hash, admin, created) VALUES (?, ?, ?, ?, ?)",
                    (self._people.add(user), key(user), _hash(secret), admin, timestamp()),
                )
                made.append(_token(sql.execute(f"{_TOKENS} WHERE hash = ?", (_hash(secret),)).fetchone(), secret))
        return made

    def find(self, secret: str) -> Token | None:
        rows = self._database.rows(f"{_TOKENS} WHERE hash = ?", _hash(secret))
        return _token(rows[0]) if rows else None

    def is_admin(self, user: str) -> bool:
        query = "SELECT 1 FROM tokens WHERE user_key = ? AND admin AND revoked IS NULL"
        return bool(self._database.value(query, key(user)))

    def all(self) -> list[Token]:
        return [_token(row) for row in self._database.rows(f"{_TOKENS} ORDER BY id")]

    def revoke(self, ids: Iterable[int]) -> int:
        with self._database.write() as sql:
            query = "UPDATE tokens SET revoked = ? WHERE id = ? AND revoked IS NULL"
            return sql.executemany(query, [(timestamp(), token) for token in ids]).rowcount
