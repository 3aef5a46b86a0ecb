"""Fitted ratings, as serialised messages. They are only a cache: ratings follow from the matches."""

from __future__ import annotations

from collections.abc import Mapping

from crazy8_arena.store.database import Database

Division = tuple[str, int]
"""A variant and a table size. An empty variant and 0 players mean all."""


class CachedRatings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def stamp(self, scope: str) -> str | None:
        """What the ratings were fitted from."""
        stamp: str | None = self._database.value("SELECT stamp FROM standings WHERE scope = ? LIMIT 1", scope)
        return stamp

    def read(self, scope: str, only: Division | None = None) -> dict[Division, bytes]:
        where = "scope = ? AND variant = ? AND players = ?" if only else "scope = ?"
        rows = self._database.rows(f"SELECT variant, players, ratings FROM standings WHERE {where}", scope, *only or ())
        return {(variant, players): ratings for variant, players, ratings in rows}

    def replace(self, scope: str, stamp: str, tables: Mapping[Division, bytes]) -> None:
        with self._database.write() as sql:
            sql.execute("DELETE FROM standings WHERE scope = ?", (scope,))
            rows = [(scope, *division, stamp, ratings) for division, ratings in tables.items()]
            sql.executemany("INSERT INTO standings VALUES (?, ?, ?, ?, ?)", rows)
