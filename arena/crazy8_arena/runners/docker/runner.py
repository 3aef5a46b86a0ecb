"""A container for each bot and match."""

from __future__ import annotations

import json
from functools import cached_property

from crazy8_arena.bots.package import Package
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners import probe
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.runners.docker.bot import ContainedBot, bot_image
from crazy8_arena.runners.docker.container import remove
from crazy8_arena.runners.docker.engine import Engine
from crazy8_arena.runners.docker.settings import LABEL
from crazy8_arena.runners.log import Log

# An engine that lacks one of these drops the limit with only a warning.
_NEEDED = {"MemoryLimit": "memory", "PidsLimit": "processes", "CpuCfsQuota": "CPU"}


class DockerRunner:
    def __init__(self, spec: RunnerSpec) -> None:
        self._spec = spec
        self._engine = Engine()

    def check(self) -> None:
        abilities = self._engine.call("GET", "/info")
        if lacking := [name for key, name in _NEEDED.items() if not abilities.get(key)]:
            raise ArenaFailure(
                f"this Docker engine cannot limit {' or '.join(lacking)}. "
                "Enable those cgroup controllers, and delegate them if the engine is rootless."
            )
        self.libraries()

    def libraries(self) -> dict[str, str]:
        return dict(self._libraries)

    def python(self) -> str:
        return "python3"

    def toolchain(self, program: str) -> str:
        return bot_image(self._engine, self._spec).id[-16:]

    def reap(self) -> None:
        ours = json.dumps({"label": [f"{LABEL}={self._spec.arena_id}"]})
        for container in self._engine.call("GET", "/containers/json", all="1", filters=ours):
            if container["Labels"][LABEL] == self._spec.arena_id:
                remove(self._engine, container["Id"])

    def start(self, package: Package, log: Log) -> ContainedBot:
        return ContainedBot(self._engine, self._spec, package, log)

    @cached_property
    def _libraries(self) -> dict[str, str]:
        return probe.libraries(self, f"Build {self._spec.image} from docker/bot.Dockerfile, or on top of that image.")
