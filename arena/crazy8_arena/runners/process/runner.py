"""The `process` runner: an ordinary process with your own rights, for your own bots."""

from __future__ import annotations

import contextlib
import platform
import shutil
import sys

from crazy8_arena.bots.package import Package
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners import toolchains
from crazy8_arena.runners.base import Exit
from crazy8_arena.runners.log import Log
from crazy8_arena.runners.process.doors import Door, door_for
from crazy8_arena.runners.process.launcher import Launcher, ProcessTree
from crazy8_arena.runners.process.scratch import has_keepers, new_scratch, remove_abandoned
from crazy8_arena.runners.process.spawner import Spawned, Spawner
from crazy8_arena.runners.scripts import mended_scripts
from crazy8_arena.runners.streams import Pipes


class _Process:
    def __init__(self, tree: ProcessTree | Spawned, door: Door, pipes: Pipes | None) -> None:
        self._tree = tree
        self._door = door
        self._pipes = pipes

    def address(self) -> str | None:
        return self._door.address()

    def streams(self) -> Pipes:
        assert self._pipes is not None
        return self._pipes

    def exit(self, wait: float = 0) -> Exit | None:
        status = self._tree.status(wait)
        return None if status is None else Exit.from_status(status)

    def pid(self) -> int | None:
        return self._tree.pid

    def pause(self) -> None:
        self._tree.pause()

    def resume(self) -> None:
        self._tree.resume()

    def memory(self) -> int | None:
        return self._tree.memory()

    def stop(self) -> None:
        self._tree.stop()
        self._door.close()


class ProcessRunner:
    def __init__(self) -> None:
        self._launcher = Launcher() if has_keepers() else Spawner()

    def check(self) -> None:
        """It needs nothing that the arena itself does not."""

    def libraries(self) -> dict[str, str]:
        from importlib.metadata import distributions  # too slow to import in every worker

        return {"python": platform.python_version()} | {found.name: found.version for found in distributions()}

    def python(self) -> str:
        return sys.executable

    def toolchain(self, program: str) -> str:
        return toolchains.fingerprint(program)

    def reap(self) -> None:
        remove_abandoned()

    def start(self, package: Package, log: Log) -> _Process:
        if package.image:
            raise ArenaFailure("a bot that is an image needs the docker runner")
        scratch = new_scratch()
        try:
            # A copy, so that what a bot writes beside its code neither changes it nor reaches the next match.
            shutil.copytree(package.folder, scratch / "bot")
            for path, script in mended_scripts(package).items():
                (scratch / "bot" / path).write_bytes(script)
        except OSError as error:
            shutil.rmtree(scratch, ignore_errors=True)
            raise ArenaFailure(f"cannot copy a bot's files: {error}") from error
        door = door_for(package, scratch)
        pipes = Pipes() if package.speaks_lines else None
        with pipes.bot_ends() if pipes else contextlib.nullcontext(()) as stdio:
            tree = self._launcher.launch(
                folder=scratch / "bot",
                scratch=scratch,
                log=log,
                environment=door.environment,
                entry=package.entry,
                command=package.command,
                stdio=stdio,
            )
        return _Process(tree, door, pipes)
