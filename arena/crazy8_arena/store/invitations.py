"""Links to join by. As with tokens, only the hashes of their codes are kept."""

from __future__ import annotations

import secrets
import sqlite3

from crazy8_arena.store.database import Database, timestamp
from crazy8_arena.store.tokens import hashed
from crazy8_sdk.client.results import Invitation

# A personal link falls with its token, so revoking a user leaves them no way back in.
_INVITATIONS = (
    "SELECT i.id, user, uses, used, i.created, expires, coalesce(i.revoked, tokens.revoked) AS revoked"
    " FROM invitations i LEFT JOIN tokens ON tokens.id = i.token"
)


def _invitation(row: sqlite3.Row) -> Invitation:
    status = "open"
    if row["revoked"]:
        status = "revoked"
    elif row["uses"] is not None and row["used"] >= row["uses"]:
        status = "used_up"
    elif row["expires"] and row["expires"] <= timestamp():
        status = "expired"
    return Invitation(row["id"], row["user"], status, row["uses"], row["used"], row["created"], row["expires"])


class StoredInvitations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, token: int | None, uses: int | None, expires: str | None) -> tuple[Invitation, str]:
        """Also returns its code, which has no punctuation for a mail program to cut off."""
        code = secrets.token_hex(16)
        with self._database.write() as sql:
            sql.execute(
                "INSERT INTO invitations (hash, token, uses, created, expires) VALUES (?, ?, ?, ?, ?)",
                (hashed(code), token, uses, timestamp(), expires),
            )
            return _invitation(sql.execute(f"{_INVITATIONS} WHERE i.hash = ?", (hashed(code),)).fetchone()), code

    def find(self, code: str) -> Invitation | None:
        rows = self._database.rows(f"{_INVITATIONS} WHERE i.hash = ?", hashed(code))
        return _invitation(rows[0]) if rows else None

    def all(self) -> list[Invitation]:
        return [_invitation(row) for row in self._database.rows(f"{_INVITATIONS} ORDER BY i.id")]

    def use(self, invitation: int) -> int | None:
        """Returns the id of its token, if it is personal."""
        with self._database.write() as sql:
            sql.execute("UPDATE invitations SET used = used + 1 WHERE id = ?", (invitation,))
            token: int | None = self._database.value("SELECT token FROM invitations WHERE id = ?", invitation)
            return token

    def revoke(self, invitation: int) -> None:
        with self._database.write() as sql:
            query = "UPDATE invitations SET revoked = ? WHERE id = ? AND revoked IS NULL"
            sql.execute(query, (timestamp(), invitation))
