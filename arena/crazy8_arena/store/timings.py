"""The time that each bot has used in each tournament."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable

from crazy8_arena.match.job import SeatReport
from crazy8_arena.match.timing import Timing, together
from crazy8_arena.store.database import Database

_QUERY = "SELECT seconds, longest, lowest_reserve, bands FROM timings WHERE tournament = ? AND entrant = ?"


def _timing(row: sqlite3.Row) -> Timing:
    seconds, longest, lowest_reserve, bands = row
    return Timing(seconds, longest, lowest_reserve, dict(json.loads(bands)))


class Timings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, tournament: int, processes: Iterable[SeatReport]) -> None:
        """An ended tournament takes no more."""
        by_bot: dict[int, list[Timing]] = {}
        for process in processes:
            by_bot.setdefault(process.bot, []).append(process.timing)
        with self._database.write() as sql:
            for bot, timings in by_bot.items():
                whole = together([*timings, *map(_timing, sql.execute(_QUERY, (tournament, bot)))])
                bands = json.dumps(list(whole.bands.items()), separators=(",", ":"))
                sql.execute(
                    "INSERT OR REPLACE INTO timings SELECT id, ?, ?, ?, ?, ? FROM tournaments"
                    " WHERE id = ? AND ended IS NULL",
                    (bot, whole.seconds, whole.longest, whole.lowest_reserve, bands, tournament),
                )

    def of(self, tournament: int, entrant: int) -> Timing:
        return together(map(_timing, self._database.rows(_QUERY, tournament, entrant)))
