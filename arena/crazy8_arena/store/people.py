"""People, their teams, and what is kept for each owner: an extension and a rejected submission."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Mapping
from typing import NamedTuple

from crazy8_arena.names import key
from crazy8_arena.store.database import Database


class StoredPerson(NamedTuple):
    user: str
    team: str | None
    details: dict[str, str]
    has_left_team: bool

    @property
    def owner(self) -> str:
        return self.team or self.user


class Rejection(NamedTuple):
    arrived: str
    problem: str


def _person(row: sqlite3.Row) -> StoredPerson:
    return StoredPerson(row["user"], row["team"], json.loads(row["details"]), bool(row["has_left_team"]))


class People:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, user: str) -> str:
        """Returns the spelling that they were first given, so that owners compare exactly."""
        with self._database.write() as sql:
            sql.execute("INSERT OR IGNORE INTO people (key, user) VALUES (?, ?)", (key(user), user))
            return str(self._database.value("SELECT user FROM people WHERE key = ?", key(user)))

    def find(self, user: str) -> StoredPerson | None:
        rows = self._database.rows("SELECT * FROM people WHERE key = ?", key(user))
        return _person(rows[0]) if rows else None

    def all(self) -> list[StoredPerson]:
        """In the order in which they came."""
        return [_person(row) for row in self._database.rows("SELECT * FROM people ORDER BY rowid")]

    def owners(self) -> list[str]:
        """All who have had a bot, with a token or without."""
        return [row[0] for row in self._database.rows("SELECT DISTINCT owner FROM versions")]

    def set_details(self, user: str, details: Mapping[str, str]) -> None:
        with self._database.write() as sql:
            sql.execute("UPDATE people SET details = ? WHERE key = ?", (json.dumps(details), key(user)))

    def team(self, name: str) -> str | None:
        """As it is spelled, if there has ever been such a team."""
        team: str | None = self._database.value("SELECT name FROM teams WHERE key = ?", key(name))
        return team

    def members(self, team: str) -> list[str]:
        return [row[0] for row in self._database.rows("SELECT user FROM people WHERE team = ? ORDER BY rowid", team)]

    def set_team(self, user: str, team: str | None) -> None:
        with self._database.write() as sql:
            if team:
                sql.execute("INSERT OR IGNORE INTO teams VALUES (?, ?)", (key(team), team))
            query = "UPDATE people SET has_left_team = has_left_team OR team IS NOT NULL, team = ? WHERE key = ?"
            sql.execute(query, (team, key(user)))

    def extension(self, owner: str) -> str | None:
        """The latest of the owner's own and, for a team, its members'."""
        query = (
            "SELECT max(deadline) FROM extensions WHERE owner = ? OR owner IN (SELECT user FROM people WHERE team = ?)"
        )
        deadline: str | None = self._database.value(query, owner, owner)
        return deadline

    def set_extension(self, owner: str, deadline: str | None) -> None:
        with self._database.write() as sql:
            sql.execute("DELETE FROM extensions WHERE owner = ?", (owner,))
            if deadline:
                sql.execute("INSERT INTO extensions VALUES (?, ?)", (owner, deadline))

    def hand_over_extension(self, team: str, heir: str) -> None:
        with self._database.write() as sql:
            sql.execute(
                "INSERT INTO extensions SELECT ?, deadline FROM extensions WHERE owner = ?"
                " ON CONFLICT DO UPDATE SET deadline = max(deadline, excluded.deadline)",
                (heir, team),
            )
            self.set_extension(team, None)

    def rejection(self, owner: str) -> Rejection | None:
        rows = self._database.rows("SELECT arrived, problem FROM rejections WHERE owner = ?", owner)
        return Rejection(*rows[0]) if rows else None

    def set_rejection(self, owner: str, rejection: Rejection | None) -> None:
        with self._database.write() as sql:
            sql.execute("DELETE FROM rejections WHERE owner = ?", (owner,))
            if rejection:
                sql.execute("INSERT INTO rejections VALUES (?, ?, ?)", (owner, *rejection))
