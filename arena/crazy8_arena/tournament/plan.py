"""A tournament with everything settled: what is stored, resumed and exported."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from crazy8_arena.match.job import TimeControl
from crazy8_arena.names import key
from crazy8_arena.tournament.schedule import SCHEDULE_FORMAT, Schedule, read_schedule, usual_deals_per_match
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.shuffle import SHUFFLE_VERSION

COMPARISON_METHOD = 1
"""Raise it with any change in `crazy8_arena.compare` that could move the stage at which a comparison stops."""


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

    @property
    def identity(self) -> dict[str, str]:
        """What its label leaves open."""
        return {"owner": self.owner, "hash": self.hash}

    def is_called(self, name: str, version: int | None) -> bool:
        return key(self.name) == key(name) and version in (None, self.version)


@dataclass(frozen=True)
class Terms:
    """When a comparison stops."""

    margin: float
    max_deals: int
    method: int = COMPARISON_METHOD


@dataclass(frozen=True)
class Plan:
    entrants: tuple[Entrant, ...]
    settings: dict[str, dict[str, Any]]
    """Each variant's rules in full, so that a stored tournament does not depend on today's presets."""
    schedule: Schedule
    clock: TimeControl
    comparison: Terms | None = None

    @cached_property
    def rules(self) -> dict[str, Rules]:
        return {variant: Rules(**settings) for variant, settings in self.settings.items()}

    @property
    def published_schedule(self) -> dict[str, Any]:
        return {"format": SCHEDULE_FORMAT, **asdict(self.schedule), "bots": [bot.label for bot in self.entrants]}

    def hash(self, seed: str) -> str:
        terms = asdict(self.comparison) if self.comparison else None
        return plan_hash(seed, self.published_schedule, [bot.identity for bot in self.entrants], self.settings, terms)

    def to_json(self) -> str:
        return json.dumps({"format": SCHEDULE_FORMAT, "shuffle": SHUFFLE_VERSION} | asdict(self))

    @staticmethod
    def from_json(text: str) -> Plan:
        stored = json.loads(text)
        entrants = tuple(Entrant(**entrant) for entrant in stored["entrants"])
        terms = Terms(**stored["comparison"]) if stored.get("comparison") else None
        schedule, clock = read_schedule(stored["schedule"]), TimeControl(**stored["clock"])
        return Plan(entrants, stored["settings"], schedule, clock, terms)


def plan_hash(
    seed: str,
    schedule: Mapping[str, Any],
    entrants: Sequence[Mapping[str, str]],
    rules: Mapping[str, Mapping[str, Any]],
    comparison: Mapping[str, Any] | None,
) -> str:
    """From the parts as an export has them. Hashes are published, so the form in docs/fairness.md is fixed."""
    if comparison:  # its schedule is shortened once it is decided
        schedule = {**schedule, "deals": comparison["max_deals"]}
        comparison = {**comparison, "margin": float(comparison["margin"])}
    plan = {
        "comparison": comparison,
        "entrants": entrants,
        "rules": rules,
        "schedule": schedule,
        "seed": seed,
        "shuffle": SHUFFLE_VERSION,
    }
    return hashlib.sha256(json.dumps(plan, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def sized(schedule: Schedule, deals_per_match: int | None) -> Schedule:
    """The schedule with its match length settled, once it is known to be playable."""
    schedule = replace(schedule, deals_per_match=deals_per_match or usual_deals_per_match(schedule.games))
    schedule.check()
    return schedule
