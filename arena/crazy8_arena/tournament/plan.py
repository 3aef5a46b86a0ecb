"""A tournament with everything settled: what is stored, resumed and exported."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from crazy8_arena.names import key
from crazy8_arena.play.job import TimeControl
from crazy8_arena.tournament.schedule import SCHEDULE_FORMAT, Schedule, usual_deals_per_match
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.shuffle import SHUFFLE_VERSION


@dataclass(frozen=True)
class Entrant:
    """One version of one bot."""

    name: str
    version: int
    owner: str
    hash: str

    @property
    def label(self) -> str:
        return f"{self.name}@{self.version}"

    def is_called(self, name: str, version: int | None) -> bool:
        return key(self.name) == key(name) and version in (None, self.version)


@dataclass(frozen=True)
class Plan:
    entrants: tuple[Entrant, ...]
    settings: dict[str, dict[str, Any]]
    """Each variant's rules in full, so that a stored tournament does not depend on today's presets."""
    schedule: Schedule
    clock: TimeControl

    @cached_property
    def rules(self) -> dict[str, Rules]:
        return {variant: Rules(**settings) for variant, settings in self.settings.items()}

    def to_json(self) -> str:
        return json.dumps({"format": SCHEDULE_FORMAT, "shuffle": SHUFFLE_VERSION} | asdict(self))

    @staticmethod
    def from_json(text: str) -> Plan:
        stored = json.loads(text)
        schedule: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored["schedule"].items()
        }
        entrants = tuple(Entrant(**entrant) for entrant in stored["entrants"])
        return Plan(entrants, stored["settings"], Schedule(**schedule), TimeControl(**stored["clock"]))


def sized(schedule: Schedule, deals_per_match: int | None) -> Schedule:
    """The schedule with its match length settled, once it is known to be playable."""
    schedule = replace(schedule, deals_per_match=deals_per_match or usual_deals_per_match(schedule.games))
    schedule.check()
    return schedule
