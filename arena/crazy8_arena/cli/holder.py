"""Holds a data folder's arena for `Client.local()`, as a command would, until stdin has a line or ends.

It says, as a line of JSON each, the `address` or else an `error`, and later whether it `stays` on for other clients.
"""

from __future__ import annotations

import contextlib
import json
import os
import signal
import sys
from pathlib import Path

from crazy8_arena.cli.local import local_arena
from crazy8_arena.errors import ArenaProblem, BadInput


def _tell(**fields: object) -> None:
    with contextlib.suppress(OSError):  # the client may have died
        os.write(sys.stdout.fileno(), f"\n{json.dumps(fields)}\n".encode())


def hold(data: str, workers: int | None, cluster: str | None) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    signal.signal(signal.SIGINT, lambda *_: None)  # on Windows it comes here too, but is meant for the client
    try:
        with local_arena(Path(data), True, True, workers, cluster, lambda: _tell(stays=True)) as (address, _):
            _tell(address=address)
            sys.stdin.buffer.readline()
    except (ArenaProblem, OSError) as problem:
        _tell(error=str(problem), code="INVALID_ARGUMENT" if isinstance(problem, BadInput) else "ABORTED")


if __name__ == "__main__":
    hold(**json.loads(sys.argv[1]))
