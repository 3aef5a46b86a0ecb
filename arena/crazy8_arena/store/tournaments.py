"""Tournaments and their state."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from crazy8_arena.names import key
from crazy8_arena.store.database import Database, timestamp
from crazy8_arena.tournament.plan import Plan
from crazy8_sdk.client.convert import plain, read
from crazy8_sdk.client.results import Comparison
from crazy8_sdk.v1 import arena_pb2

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
        """`versions` are the ids of the plan's entrants."""
        with self._database.write() as sql:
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
        return self.select("id = ?", number)[0]

    def select(self, where: str, *parameters: object, limit: int = -1, offset: int = 0) -> list[StoredTournament]:
        """Newest first. `where` is our own SQL; users' text goes in `parameters`."""
        query = f"SELECT * FROM tournaments WHERE {where} ORDER BY id DESC LIMIT ? OFFSET ?"
        return [_tournament(row) for row in self._database.rows(query, *parameters, limit, offset)]

    def unfinished(self) -> list[StoredTournament]:
        """Oldest first."""
        return self.select("ended IS NULL")[::-1]

    def version_ids(self, number: int) -> list[int]:
        query = "SELECT version FROM entrants WHERE tournament = ? ORDER BY position"
        return [row[0] for row in self._database.rows(query, number)]

    def ladder_challengers(self) -> set[int]:
        """The versions that have had a round of the ladder to themselves."""
        query = "SELECT version FROM entrants JOIN tournaments ON id = tournament WHERE kind = 'ladder' AND challenger"
        return {row[0] for row in self._database.rows(query)}

    def comparison(self, number: int) -> Comparison | None:
        stored = self._database.value("SELECT result FROM comparisons WHERE tournament = ?", number)
        return None if stored is None else read(Comparison, arena_pb2.Comparison.FromString(stored))

    def set_comparison(self, number: int, result: Comparison) -> None:
        with self._database.write() as sql:
            sql.execute(
                "INSERT OR REPLACE INTO comparisons SELECT id, ? FROM tournaments WHERE id = ? AND ended IS NULL",
                (arena_pb2.Comparison(**plain(result)).SerializeToString(), number),
            )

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
