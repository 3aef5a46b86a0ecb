"""A tournament with everything settled: what is stored, resumed and exported."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from pydantic import TypeAdapter

from crazy8_arena.errors import Newer
from crazy8_arena.match.job import TimeControl
from crazy8_arena.names import key
from crazy8_arena.tournament.formats.base import Format
from crazy8_arena.tournament.formats.registry import FORMATS, implied_name
from crazy8_arena.tournament.schedule import SCHEDULE_FORMATS, Schedule
from crazy8_sdk.game.rules import Rules, stored_rules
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

    @property
    def identity(self) -> dict[str, str]:
        """What its label leaves open."""
        return {"owner": self.owner, "hash": self.hash}

    def is_called(self, name: str, version: int | None) -> bool:
        return key(self.name) == key(name) and version in (None, self.version)


@dataclass(frozen=True)
class Plan:
    """It keeps the versions of the shuffle, schedule and format that it was made with, whatever today's are."""

    entrants: tuple[Entrant, ...]
    settings: dict[str, dict[str, Any]]
    """Each variant's rules in full, so that a stored tournament does not depend on today's presets."""
    schedule: Schedule
    clock: TimeControl = field(default_factory=TimeControl)
    format: type[Format] = FORMATS[0]
    terms: Any = None
    shuffle: int = SHUFFLE_VERSION
    pseudonyms: dict[str, str] = field(default_factory=dict)
    """By owner, if they were hidden when it began: what its hash and its export call them."""

    @cached_property
    def published_entrants(self) -> list[Entrant]:
        return [replace(bot, owner=self.pseudonyms.get(bot.owner, bot.owner)) for bot in self.entrants]

    @cached_property
    def rules(self) -> dict[str, Rules]:
        return {variant: stored_rules(settings) for variant, settings in self.settings.items()}

    @property
    def labels(self) -> list[str]:
        return [bot.label for bot in self.entrants]

    def begin(self, seed: str) -> Format:
        require_known_method(self.format, self.terms)
        return self.format(self.schedule, self.terms, seed, self.rules)

    @property
    def published_terms(self) -> dict[str, Any]:
        return {self.format.NAME: asdict(self.terms)} if self.terms else {}

    @property
    def published_schedule(self) -> dict[str, Any]:
        implied = self.schedule.format == 1 and implied_name(self.published_terms) == self.format.NAME
        return self.schedule.written | {"bots": self.labels} | ({} if implied else {"kind": self.format.NAME})

    def hash(self, seed: str) -> str:
        """Hashes are published, so the form in docs/fairness.md is fixed."""
        plan = {
            "comparison": None,
            **self.published_terms,
            "entrants": [bot.identity for bot in self.published_entrants],
            "rules": self.settings,
            "schedule": replace(self, schedule=self.format.as_planned(self.schedule, self.terms)).published_schedule,
            "seed": seed,
            "shuffle": self.shuffle,
        }
        return hashlib.sha256(json.dumps(plan, sort_keys=True, separators=(",", ":")).encode()).hexdigest()

    def to_json(self) -> str:
        parts = {"entrants": list(map(asdict, self.entrants)), "settings": self.settings, "clock": asdict(self.clock)}
        parts |= {"pseudonyms": self.pseudonyms} if self.pseudonyms else {}
        schedule = self.schedule.written | {"kind": self.format.NAME}
        return json.dumps(parts | self.published_terms | {"schedule": schedule, "shuffle": self.shuffle})

    @staticmethod
    def from_json(text: str) -> Plan:
        stored = json.loads(text)
        # The first release kept the schedule's format beside it.
        format, schedule, terms = read_format(stored, {"format": stored.get("format")} | stored["schedule"])
        entrants = tuple(Entrant(**entrant) for entrant in stored["entrants"])
        clock = TimeControl(**stored["clock"])
        pseudonyms = stored.get("pseudonyms", {})
        return Plan(entrants, stored["settings"], schedule, clock, format, terms, stored["shuffle"], pseudonyms)


def read_format(written: Mapping[str, Any], schedule: Mapping[str, Any]) -> tuple[type[Format], Schedule, Any]:
    """The format, schedule and terms of a stored plan or an exported game. Raises `Newer` or `ValidationError`."""
    name = schedule.get("kind") or implied_name(written)
    format = next((known for known in FORMATS if name == known.NAME), None)
    if format is None:
        raise Newer("the tournament format", name)
    if schedule["format"] not in SCHEDULE_FORMATS:
        raise Newer("schedule format", schedule["format"])
    if not 1 <= written["shuffle"] <= SHUFFLE_VERSION:
        raise Newer("shuffle version", written["shuffle"])
    terms = format.TERMS and _reader(format.TERMS).validate_python(written.get(name))
    return format, _reader(format.SCHEDULE).validate_python(schedule), terms


def require_known_method(format: type[Format], terms: Any) -> None:
    """A tournament of another method can still be read, but not continued or checked."""
    if terms and terms.method != format.METHOD:
        raise Newer(f"{format.NAME} method", terms.method)


_reader: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
