"""The arena of a data folder: the one that is running, or one started for this command."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from crazy8_arena.cli.render.output import say
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.server.local import removed_if_unused, running_arena
from crazy8_arena.server.locks import FolderLock
from crazy8_arena.service.options import Mode, Options

_WAIT_FOR_FOLDER = 60.0


def _announce_waiting() -> None:
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    failure = f"{error}\n" if (error := sys.exception()) else ""
    say(f"{failure}Waiting for other commands that are using this arena.")


@contextlib.contextmanager
def local_arena(
    data: Path,
    writes: bool,
    plays: bool,
    workers: int | None,
    cluster: str | None,
    waiting: Callable[[], None] = _announce_waiting,
) -> Iterator[tuple[str, bool]]:
    """Its address, and whether it was started here. `waiting` is called if others keep it from stopping."""
    with contextlib.ExitStack() as cleanup:
        lock = cleanup.enter_context(contextlib.closing(FolderLock(data))) if writes or FolderLock.used(data) else None
        give_up = time.monotonic() + _WAIT_FOR_FOLDER
        while lock:
            if address := lock.try_to_attach():
                yield address, False
                return
            if not writes or lock.try_to_own():
                break
            if time.monotonic() > give_up:
                raise ArenaFailure(f"another arena holds the data folder {data}, but does not answer")
            time.sleep(0.05)
        if lock and writes:
            cleanup.enter_context(removed_if_unused(lock))
        options = Options(Mode.LOCAL if writes else Mode.READER, workers, cluster)
        _, socket_path = cleanup.enter_context(running_arena(data, options, warm_workers=4 if plays else 0))
        if lock and writes:
            lock.publish(socket_path)
        try:
            yield f"unix:{socket_path}", True
        finally:
            # This command's error is no reason to stop the others; Ctrl-C is.
            if lock and writes and isinstance(sys.exception(), Exception | None):
                lock.wait_for_clients(waiting)
