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


def hashed(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def _token(row: sqlite3.Row, secret: str | None = None) -> Token:
    admin = bool(row["admin"])
    return Token(row["id"], row["user"], admin, row["created"], row["revoked"], secret, row["team"], row["label"])


class Tokens:
    def __init__(self, database: Database, people: People) -> None:
        self._database = database
        self._people = people

    def create(self, users: Iterable[str], admin: bool, label: str | None = None) -> list[Token]:
        made = []
        with self._database.write() as sql:
            for user in users:
                secret = "c8_" + secrets.token_hex(32)
                sql.execute(
                    "INSERT INTO tokens (user, user_key, hash, admin, created, label) VALUES (?, ?, ?, ?, ?, ?)",
                    (self._people.add(user), key(user), hashed(secret), admin, timestamp(), label),
                )
                made.append(_token(sql.execute(f"{_TOKENS} WHERE hash = ?", (hashed(secret),)).fetchone(), secret))
        return made

    def find(self, secret: str) -> Token | None:
        rows = self._database.rows(f"{_TOKENS} WHERE hash = ?", hashed(secret))
        return _token(rows[0]) if rows else None

    def get(self, token: int) -> Token:
        return _token(self._database.rows(f"{_TOKENS} WHERE id = ?", token)[0])

    def live(self, user: str) -> list[Token]:
        query = f"{_TOKENS} WHERE user_key = ? AND revoked IS NULL ORDER BY id"
        return [_token(row) for row in self._database.rows(query, key(user))]

    def is_admin(self, user: str) -> bool:
        query = "SELECT 1 FROM tokens WHERE user_key = ? AND admin AND revoked IS NULL"
        return bool(self._database.value(query, key(user)))

    def all(self) -> list[Token]:
        return [_token(row) for row in self._database.rows(f"{_TOKENS} ORDER BY id")]

    def revoke(self, ids: Iterable[int]) -> int:
        with self._database.write() as sql:
            query = "UPDATE tokens SET revoked = ? WHERE id = ? AND revoked IS NULL"
            return sql.executemany(query, [(timestamp(), token) for token in ids]).rowcount
