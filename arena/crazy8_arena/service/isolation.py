"""Which runner plays which bots. A stranger's bot never runs as a plain process, whatever is asked for."""

from __future__ import annotations

import contextlib
import threading
import time
from dataclasses import replace

from crazy8_arena import system
from crazy8_arena.errors import ArenaFailure, BadInput, NotAllowed
from crazy8_arena.runners.base import RUNNERS, RunnerSpec
from crazy8_arena.runners.registry import runner_for
from crazy8_arena.service.options import Mode, Options
from crazy8_sdk.suggest import unknown

# Trying a runner starts a bot, so a failure is believed for this many seconds.
RETRY_AFTER = 10.0


class Runners:
    def __init__(self, options: Options, arena_id: str, builds: str | None = None) -> None:
        self._options = options
        self._arena_id, self._builds = arena_id, builds
        self._lock = threading.Lock()
        self._working: set[str] = set()
        self._choosing = threading.Lock()
        self._isolating: RunnerSpec | None = None
        self._failure: tuple[float, str] | None = None

    def spec(self, name: str) -> RunnerSpec:
        return replace(self._options.runner_spec, name=name, arena_id=self._arena_id, builds=self._builds)

    def require(self, name: str) -> RunnerSpec:
        """Raises `ArenaFailure` unless the runner works here. Its first use clears up after earlier runs."""
        spec = self.spec(name)
        with self._lock:
            if name not in self._working:
                runner_for(spec).check()
                if self._options.mode is not Mode.READER:
                    runner_for(spec).reap()
                self._working.add(name)
        return spec

    def isolating(self) -> RunnerSpec:
        """The runner for strangers' bots. While none works, they are tried again: Docker may start after us."""
        with self._choosing:
            if self._isolating is None:
                if self._failure and time.monotonic() < self._failure[0] + RETRY_AFTER:
                    raise ArenaFailure(self._failure[1])
                self._isolating = self._first_working()
            return self._isolating

    def clear_up(self) -> None:
        """A killed server may have used Docker, whichever runner this one uses."""
        with contextlib.suppress(ArenaFailure):
            runner_for(self.spec("docker")).reap()

    def _first_working(self) -> RunnerSpec:
        system.require_linux("taking submissions")
        reasons = []
        for name in [self._options.runner] if self._options.runner else ["sandbox", "docker"]:
            try:
                return self.require(name)
            except ArenaFailure as failure:
                reasons.append(f"{name}: {failure}")
        why = "\n".join(["this arena cannot isolate bots, so it runs no submissions.", *reasons])
        self._failure = time.monotonic(), why
        raise ArenaFailure(why)

    def choose(self, wanted: str | None, *, trusted: bool, images: bool, admin: bool) -> RunnerSpec:
        """For bots that are all `trusted` or not, and of which some are `images` or none."""
        wanted = wanted.strip().lower() if wanted else None
        if wanted and wanted not in RUNNERS:
            raise BadInput(unknown("runner", wanted, RUNNERS))
        if images and wanted not in (None, "docker"):
            raise BadInput(f"a bot that is an image needs the docker runner, not {wanted}")
        if wanted == "process" and not trusted:
            raise NotAllowed("submitted bots run only in the sandbox or docker runner")
        if wanted and not admin and wanted != self.isolating().name:
            raise NotAllowed(f"only an admin may choose a runner; this arena uses {self.isolating().name}")
        if images or wanted:
            return self.require("docker" if images else str(wanted))
        if not trusted:
            return self.isolating()
        if self._options.shared:
            with contextlib.suppress(ArenaFailure):
                return self.isolating()
        return self.spec("process")
