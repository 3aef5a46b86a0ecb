"""The `process` runner: an ordinary process with your own rights, for your own bots."""

from __future__ import annotations

import platform
import shutil

from crazy8_arena.bots.package import Package
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners.base import SOCKET_NAME, Exit
from crazy8_arena.runners.log import Log
from crazy8_arena.runners.process.launcher import Launcher, ProcessTree
from crazy8_arena.runners.scripts import mended_scripts
from crazy8_arena.sockets import is_listening, socket_folder
from crazy8_sdk.wire import ADDRESS_VARIABLE


class _Process:
    def __init__(self, tree: ProcessTree, socket_path: str) -> None:
        self._tree = tree
        self._socket_path = socket_path

    def address(self) -> str | None:
        return f"unix:{self._socket_path}" if is_listening(self._socket_path) else None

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


class ProcessRunner:
    def __init__(self) -> None:
        self._launcher = Launcher()

    def check(self) -> None:
        """It needs nothing that the arena itself does not."""

    def libraries(self) -> dict[str, str]:
        from importlib.metadata import distributions  # too slow to import in every worker

        return {"python": platform.python_version()} | {found.name: found.version for found in distributions()}

    def reap(self) -> None:
        """Keepers clear up even after the arena is killed."""

    def start(self, package: Package, log: Log) -> _Process:
        if package.image:
            raise ArenaFailure("a bot that is an image needs the docker runner")
        scratch = socket_folder()
        socket_path = str(scratch / SOCKET_NAME)
        try:
            # A copy, so that what a bot writes beside its code neither changes it nor reaches the next match.
            shutil.copytree(package.folder, scratch / "bot")
            for path, script in mended_scripts(package).items():
                (scratch / "bot" / path).write_bytes(script)
        except OSError as error:
            shutil.rmtree(scratch, ignore_errors=True)
            raise ArenaFailure(f"cannot copy a bot's files: {error}") from error
        tree = self._launcher.launch(
            folder=scratch / "bot",
            scratch=scratch,
            log=log,
            environment={ADDRESS_VARIABLE: f"unix:{socket_path}"},
            entry=package.entry,
            command=package.command,
        )
        return _Process(tree, socket_path)
