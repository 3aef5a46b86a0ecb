"""From a runner's description to the runner."""

from __future__ import annotations

from functools import cache

from crazy8_arena.bots.runners.base import Runner, RunnerSpec
from crazy8_arena.bots.runners.process import ProcessRunner
from crazy8_arena.errors import ArenaFailure


@cache
def runner_for(spec: RunnerSpec) -> Runner:
    """One runner per process and description, since runners keep things warm. They are thread-safe."""
    if spec.name == "process":
        return ProcessRunner()
    raise ArenaFailure(f"there is no runner called {spec.name}")
