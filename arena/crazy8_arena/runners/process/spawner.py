"""The portable way of starting bots: each is a fresh process, in a group that cannot outlive this one.

It offers what `launcher` does, which is quicker but needs Linux.
"""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from crazy8_arena import system
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners import family
from crazy8_arena.runners.base import BOT_ENVIRONMENT
from crazy8_arena.runners.log import Log

_PYTHON_BOT = "import sys; from crazy8_arena.runners.inside.bot import become_bot; become_bot(sys.argv[1], None)"
_SHORTAGES = (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE)
_CANNOT_RUN = 127


class Spawned:
    """A process and all its descendants; none, if the command could not be run."""

    def __init__(self, group: system.ProcessGroup | None, scratch: Path) -> None:
        self._group = group
        self._scratch = scratch
        self.pid = group.process.pid if group else None

    def status(self, wait: float = 0) -> int | None:
        """The exit status, negative for a signal; `None` if it still runs after `wait` seconds."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._group.process.wait(wait) if self._group else _CANNOT_RUN
        return None

    def pause(self) -> None:
        if self._group:
            self._group.pause()

    def resume(self) -> None:
        if self._group:
            self._group.resume()

    def memory(self) -> int | None:
        return family.memory_of(self._group.members()) if self._group else None

    def stop(self) -> None:
        """Returns once every process has gone."""
        if self._group:
            self._group.end()
        shutil.rmtree(self._scratch, ignore_errors=True)


class Spawner:
    def launch(
        self,
        *,
        folder: Path,
        scratch: Path,
        log: Log,
        environment: Mapping[str, str],
        entry: str | None = None,
        command: Sequence[str] | None = None,
        stdio: Sequence[int] = (),
    ) -> Spawned:
        """Serve the Python file `entry`, or run `command`, in `folder`. `scratch` is removed afterwards."""
        words = [sys.executable, "-P", "-c", _PYTHON_BOT, entry] if entry else list(command or ())
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
        output = log.pipe()
        stdin, stdout = stdio or (subprocess.DEVNULL, output)
        try:
            group = system.ProcessGroup(
                words,
                folder,
                env={**inherited, **BOT_ENVIRONMENT, **environment},
                stdin=stdin,
                stdout=stdout,
                stderr=output,
            )
        except OSError as error:
            if entry or error.errno in _SHORTAGES:
                shutil.rmtree(scratch, ignore_errors=True)
                raise ArenaFailure(f"cannot start a process: {error}") from error
            log.write(f"cannot run {words[0]}: {error.strerror}\n".encode())
            return Spawned(None, scratch)
        finally:
            os.close(output)
        return Spawned(group, scratch)
