"""How an arena is set up."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

from crazy8_arena.bots.runners.base import RunnerSpec


class Mode(Enum):
    READER = auto()
    """Only answers questions, so it need not own the data folder."""
    LOCAL = auto()
    """Owns the data folder for the length of one command."""
    HOSTED = auto()
    """`arena serve`: takes tokens, keeps running games secret, and picks up unfinished work."""


@dataclass(frozen=True)
class Quotas:
    """For each user who is not an admin."""

    uploads_per_hour: int = 30
    private_games_per_day: int = 100_000
    private_matches_per_day: int = 2000
    private_tournaments_at_once: int = 2


@dataclass(frozen=True)
class Options:
    mode: Mode = Mode.LOCAL
    workers: int | None = None
    cluster: str | None = None
    runner: str | None = None
    """For strangers' bots: `sandbox` or `docker`. By default the first of these that works."""
    runner_spec: RunnerSpec = field(default_factory=RunnerSpec)
    """Limits, image and interpreter; its name and arena id are filled in."""
    quotas: Quotas = field(default_factory=Quotas)
