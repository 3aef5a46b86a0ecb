"""How an arena is set up."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING

from crazy8_arena.match.job import TimeControl
from crazy8_arena.runners.base import Limits, RunnerSpec

if TYPE_CHECKING:  # a command starts its workers before it loads these
    from crazy8_arena.store.store import Store
    from crazy8_arena.tournament.config import LadderConfig

_SERVED = "served_with"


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
    stored_mb: int = 5000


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
    ladder: LadderConfig | None = None
    shared: bool = False
    """Whether the data folder has other users than its owner."""
    tables: int = 12
    """How many people may play against bots on the site at once."""

    @property
    def hosted(self) -> bool:
        return self.mode is Mode.HOSTED

    @property
    def clock(self) -> TimeControl:
        """For checks, and the most that an entrant may ask for."""
        return self.ladder.clock.control() if self.ladder else TimeControl()


def settled(options: Options, store: Store) -> Options:
    """A hosted arena records how it isolates bots, so that they get the same when its folder is opened later."""
    if options.hosted:
        spec = options.runner_spec
        served = {"runner": options.runner, "image": spec.image, "python": spec.python, "limits": asdict(spec.limits)}
        store.database.set_setting(_SERVED, json.dumps(served))
        store.bots.distrust_submissions()
        return replace(options, shared=True)
    if not (store.tokens.all() or store.bots.any_untrusted()):
        return options
    if stored := store.database.setting(_SERVED):
        last = json.loads(stored)
        spec = replace(options.runner_spec, limits=Limits(**last["limits"]), image=last["image"], python=last["python"])
        options = replace(options, runner=last["runner"], runner_spec=spec)
    return replace(options, shared=True)
