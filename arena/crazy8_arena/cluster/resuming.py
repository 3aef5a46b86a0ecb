"""A hosted arena has nobody at its keyboard, so it resumes what an outage of its cluster has paused."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from crazy8_arena.cluster.pool import OUTAGE

if TYPE_CHECKING:
    from crazy8_arena.service.arena import Arena

_LOOK_EVERY = 2.0


@contextlib.contextmanager
def resuming_after_outages(arena: Arena) -> Iterator[None]:
    stopping = threading.Event()

    def look() -> None:
        while not stopping.wait(_LOOK_EVERY):
            if arena.pool.capacity():
                # The ladder sees to its own rounds.
                for tournament in arena.store.tournaments.select("status = 'paused' AND kind != 'ladder'")[::-1]:
                    if OUTAGE in (tournament.reason or "").partition("\n")[0]:
                        arena.director.enqueue(tournament)

    thread = threading.Thread(target=look, name="resuming", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
