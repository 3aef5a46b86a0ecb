"""How fast and how large each bot has proved to be."""

from __future__ import annotations

from collections.abc import Iterable

from crazy8_arena.match.job import HeatJob, HeatResult, Pace
from crazy8_arena.store.database import Database

_KEPT = 0.9


class Paces:
    def __init__(self, database: Database) -> None:
        self._database = database

    def observe(self, job: HeatJob, result: HeatResult) -> None:
        seen = [
            (
                job.bots[seat.bot].hash,
                seat.seconds - seat.call_seconds,
                seat.asked,
                seat.pace.start_seconds,
                seat.memory,
            )
            for seat in result.seats
            if not seat.start_error
        ]
        with self._database.write() as sql:
            sql.executemany(
                f"INSERT INTO paces VALUES (?, ?, ?, ?, ?) ON CONFLICT (hash) DO UPDATE SET"
                f" seconds = {_KEPT} * seconds + excluded.seconds, choices = {_KEPT} * choices + excluded.choices,"
                " start_seconds = (start_seconds + excluded.start_seconds) / 2,"
                " memory = nullif(max(coalesce(memory, 0), coalesce(excluded.memory, 0)), 0)",
                seen,
            )

    def of(self, hashes: Iterable[str]) -> dict[str, Pace]:
        """Bots that have never been started are left out."""
        wanted = set(hashes)
        query = (
            "SELECT hash, seconds / nullif(choices, 0), start_seconds, memory, choices FROM paces WHERE hash IN ({})"
        )
        rows = self._database.rows(query.format(", ".join("?" * len(wanted))), *wanted)
        return {row[0]: Pace(*row[1:]) for row in rows}
