"""The arena of a data folder, held for a client by a process of its own.

The SDK cannot import the arena, and is better off without it in a notebook's kernel: games go on while a cell computes
or is interrupted, the kernel may fork, and however the kernel ends, the arena sees its stdin close and stops in order.
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import threading
from importlib.util import find_spec

from crazy8_sdk.client.errors import ArenaError

DEFAULT_DATA = "arena-data"
_HOLDER = "crazy8_arena.cli.holder"


class HeldArena:
    def __init__(self, data: str | os.PathLike[str] | None, workers: int | None, cluster: str | None) -> None:
        if workers is not None and (type(workers) is not int or workers < 1):
            raise ArenaError(f"workers must be a whole number from 1, not {workers!r:.40}")
        if find_spec("crazy8_arena") is None:
            raise ArenaError("Client.local() needs all of crazy8-arena, and only its SDK is installed", "UNIMPLEMENTED")
        folder = os.path.abspath(os.path.expanduser(data or os.environ.get("ARENA_DATA") or DEFAULT_DATA))
        wanted = json.dumps({"data": folder, "workers": workers, "cluster": cluster})
        self._starter = os.getpid()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", _HOLDER, wanted],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # Jupyter interrupts, and kills, the kernel's whole process group
        )
        try:
            answer = self._next_line()
            if "address" not in answer:
                died = f"the arena of {folder} could not start; its reason is on stderr"
                raise ArenaError(answer.get("error", died), answer.get("code", "ABORTED"))
        except BaseException:
            self._process.terminate()
            self.release()
            raise
        self.address: str = answer["address"]

    def release(self) -> None:
        """Returns once the data folder is free, or at once if the arena stays on for others who are using it."""
        process = self._process
        assert process.stdin and process.stdout
        if os.getpid() != self._starter:
            return
        with contextlib.suppress(OSError), process.stdin:
            process.stdin.write(b"\n")  # closing is not enough, since a forked child may have the pipe too
        with process.stdout:
            stays = self._next_line().get("stays")
        if not stays:
            process.wait()
            return
        with contextlib.suppress(RuntimeError):  # no thread can start while Python exits
            threading.Thread(target=process.wait, daemon=True).start()

    def _next_line(self) -> dict[str, str]:
        """Empty at the end. Python's start-up files may print lines of their own."""
        for line in self._process.stdout or ():
            if line.startswith(b'{"'):
                return dict(json.loads(line))
        return {}
