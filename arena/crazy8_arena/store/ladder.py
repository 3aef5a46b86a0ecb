"""The ladder as last served, kept so that it can be read while no server runs."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from crazy8_arena.names import LADDER
from crazy8_arena.store.bots import Bots, Version
from crazy8_arena.store.database import Database


@dataclass(frozen=True)
class LadderRecord:
    name: str
    house: list[int]
    """Version ids of the bots that the config lists."""
    settings: dict[str, dict[str, Any]]
    players: list[int]


class LadderTotals(NamedTuple):
    games: int
    matches: int
    faults: int
    created: str


class StoredLadder:
    def __init__(self, database: Database, bots: Bots) -> None:
        self._database = database
        self._bots = bots

    def record(self) -> LadderRecord | None:
        stored = self._database.setting(LADDER)
        return LadderRecord(**json.loads(stored)) if stored else None

    def save(self, record: LadderRecord) -> None:
        self._database.set_setting(LADDER, json.dumps(asdict(record)))

    @property
    def bots_per_user(self) -> int | None:
        stored = self._database.setting("bots_per_user")
        return int(stored) if stored else None

    @bots_per_user.setter
    def bots_per_user(self, count: int) -> None:
        self._database.set_setting("bots_per_user", str(count))

    @property
    def paused(self) -> bool:
        return bool(self._database.setting("ladder_paused"))

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._database.set_setting("ladder_paused", "yes" if paused else None)

    def field(self, record: LadderRecord) -> list[Version]:
        """The house bots, then the active submissions, oldest first."""
        return list({v.id: v for v in (*map(self._bots.version, record.house), *self._bots.active())}.values())

    def places(self) -> dict[int, int]:
        """By the id of each entry's version: its place in the queue for first rounds. Lower goes first."""
        return {row[0]: row[1] for row in self._database.rows("SELECT version, place FROM entries")}

    def totals(self) -> LadderTotals:
        ((*counts, created),) = self._database.rows(
            "SELECT total(games_played), total(matches_played), total(faults), min(created)"
            " FROM tournaments WHERE kind = 'ladder'"
        )
        games, matches, faults = map(int, counts)
        return LadderTotals(games, matches, faults, created or "")
