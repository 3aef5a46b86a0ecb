"""From a runner's description to the runner."""

from __future__ import annotations

from functools import cache

from crazy8_arena import system
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners.base import Runner, RunnerSpec


@cache
def runner_for(spec: RunnerSpec) -> Runner:
    """One runner per process and description, since runners keep things warm. They are thread-safe."""
    return new_runner(spec)


def new_runner(spec: RunnerSpec) -> Runner:
    """One that remembers no earlier check."""
    # Imported here, so that a worker loads only the runner that it uses.
    if spec.name == "process":
        from crazy8_arena.runners.process.runner import ProcessRunner

        return ProcessRunner()
    system.require_linux(f"the {spec.name} runner")
    if spec.name == "sandbox":
        from crazy8_arena.runners.sandbox.runner import SandboxRunner

        return SandboxRunner(spec)
    if spec.name == "docker":
        from crazy8_arena.runners.docker.runner import DockerRunner

        return DockerRunner(spec)
    raise ArenaFailure(f"there is no runner called {spec.name}")
