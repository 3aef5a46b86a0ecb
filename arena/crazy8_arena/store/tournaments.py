"""Tournaments and their state."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypedDict, Unpack

from crazy8_arena.names import key
from crazy8_arena.store.database import Database, timestamp
from crazy8_arena.store.pseudonyms import Pseudonyms
from crazy8_arena.tournament.plan import Plan

LIVE = ("queued", "running")
ENDED = ("finished", "cancelled")


@dataclass(frozen=True)
class StoredTournament:
    """A tournament's row at one moment."""

    number: int
    name: str
    kind: str
    owner: str
    status: str
    reason: str | None
    seed: str = field(repr=False)
    sealed: bool
    runner: str
    workers: int | None
    created: str
    ended: str | None
    pruned: bool
    games_played: int
    matches_played: int
    faults: int
    plan_json: str = field(repr=False)

    @property
    def id(self) -> str:
        return f"t{self.number}"

    @cached_property
    def plan(self) -> Plan:
        return Plan.from_json(self.plan_json)

    def game_id(self, game: int) -> str:
        """With letters, so that no spreadsheet takes it for a date."""
        return f"{self.id}-g{game}"


def _tournament(row: sqlite3.Row) -> StoredTournament:
    columns = dict(row)
    del columns["key"]
    columns.update(sealed=bool(columns["sealed"]), pruned=bool(columns["pruned"]))
    return StoredTournament(number=columns.pop("id"), plan_json=columns.pop("plan"), **columns)


class Filter(TypedDict, total=False):
    number: int
    name: str
    kind: str
    owner: str
    status: str
    runner: str
    bot: str
    live: bool
    ended: bool
    pruned: bool
    created_after: str
    ended_by: str
    listed_for: str | None
    """Public tournaments, and private ones of this user or their team; with `None`, all. Never a ladder's round."""


_CONDITIONS = {
    "number": "id = ?",
    "name": "key = ?",
    "bot": "id IN (SELECT tournament FROM entrants JOIN versions ON versions.id = version WHERE versions.key = ?)",
    "live": f"(status IN {LIVE}) = ?",
    "ended": "(ended IS NOT NULL) = ?",
    "created_after": "created > ?",
    "ended_by": "ended <= ?",
    "listed_for": "kind != 'ladder' AND (kind = 'public' OR EXISTS (SELECT 1 FROM (SELECT ? AS viewer)"
    " WHERE viewer IS NULL OR owner = viewer OR owner IN (SELECT team FROM people WHERE user = viewer)))",
} | {column: f"{column} = ?" for column in ("kind", "owner", "status", "runner", "pruned")}


def _where(wanted: Filter) -> tuple[str, list[object]]:
    values = [key(str(value)) if field in ("name", "bot") else value for field, value in wanted.items()]
    return " AND ".join(map(_CONDITIONS.__getitem__, wanted)) or "1", values


class Tournaments:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(
        self,
        plan: Plan,
        versions: Sequence[int],
        *,
        name: str,
        kind: str,
        owner: str,
        seed: str,
        sealed: bool,
        runner: str,
        workers: int | None = None,
    ) -> StoredTournament:
        """`versions` are the ids of the plan's entrants. While owners are hidden, the plan gets their pseudonyms."""
        with self._database.write() as sql:
            if pseudonym := Pseudonyms(self._database).in_use():
                plan = replace(plan, pseudonyms={bot.owner: pseudonym(bot.owner) for bot in plan.entrants})
            (row,) = sql.execute(
                "INSERT INTO tournaments (name, key, kind, owner, status, seed, sealed, runner, workers, created, plan)"
                " VALUES (?, ?, ?, ?, 'queued', ?, ?, ?, ?, ?, ?) RETURNING *",
                (name, key(name), kind, owner, seed, sealed, runner, workers, timestamp(), plan.to_json()),
            ).fetchall()
            sql.executemany(
                "INSERT INTO entrants VALUES (?, ?, ?, ?)",
                [(row["id"], at, version, at in plan.schedule.gauntlet) for at, version in enumerate(versions)],
            )
        return _tournament(row)

    def get(self, number: int) -> StoredTournament:
        return self.find(number=number)[0]

    def find(self, limit: int = -1, offset: int = 0, **wanted: Unpack[Filter]) -> list[StoredTournament]:
        """Newest first."""
        where, values = _where(wanted)
        query = f"SELECT * FROM tournaments WHERE {where} ORDER BY id DESC LIMIT ? OFFSET ?"
        return [_tournament(row) for row in self._database.rows(query, *values, limit, offset)]

    def match_counts(self, **wanted: Unpack[Filter]) -> dict[int, int]:
        """How many matches each tournament has now."""
        where, values = _where(wanted)
        # In one row: sqlite3 gives up the interpreter for each, and gets it back slowly while ratings are fitted.
        query = f"SELECT group_concat(id || ' ' || matches_played, ' ') FROM tournaments WHERE {where}"
        numbers = list(map(int, (self._database.value(query, *values) or "").split()))
        return dict(zip(numbers[::2], numbers[1::2], strict=True))

    def unfinished(self) -> list[StoredTournament]:
        """Oldest first."""
        return self.find(ended=False)[::-1]

    def positions(self, name: str, version: int | None) -> list[tuple[int, int]]:
        """Each tournament that has a bot of this name, with the bot's position in it."""
        query = (
            "SELECT tournament, position FROM entrants JOIN versions ON id = version"
            " WHERE key = ? AND number = coalesce(?, number)"
        )
        return [(row[0], row[1]) for row in self._database.rows(query, key(name), version)]

    def outcome(self, number: int) -> bytes | None:
        outcome: bytes | None = self._database.value("SELECT result FROM outcomes WHERE tournament = ?", number)
        return outcome

    def set_outcome(self, number: int, outcome: bytes) -> None:
        with self._database.write() as sql:
            query = "INSERT OR REPLACE INTO outcomes SELECT id, ? FROM tournaments WHERE id = ? AND ended IS NULL"
            sql.execute(query, (outcome, number))

    def set_plan(self, number: int, plan: Plan) -> None:
        with self._database.write() as sql:
            sql.execute("UPDATE tournaments SET plan = ? WHERE id = ? AND ended IS NULL", (plan.to_json(), number))

    def set_status(self, number: int, status: str, reason: str | None = None) -> None:
        """Nothing changes a tournament that has ended."""
        with self._database.write() as sql:
            sql.execute(
                "UPDATE tournaments SET status = ?, reason = ?, ended = ? WHERE id = ? AND ended IS NULL",
                (status, reason, timestamp() if status in ENDED else None, number),
            )
