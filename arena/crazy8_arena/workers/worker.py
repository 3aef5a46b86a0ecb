"""A worker process: plays the heats that the local pool sends, and dies when the arena does."""

from __future__ import annotations

import gc
import os
import queue
import sys
import threading
import traceback
from time import monotonic

from crazy8_arena import system
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import HeatJob
from crazy8_arena.match.referee import play_heat

_REPORT_EVERY = 0.1


class _Reporter:
    def __init__(self, arena: system.WorkerConnection) -> None:
        self._arena = arena
        self._next = 0.0

    def __call__(self, games: int) -> None:
        if monotonic() >= self._next:
            self._next = monotonic() + _REPORT_EVERY
            self._arena.send(games)


def listen(arena: system.WorkerConnection, jobs: queue.SimpleQueue[HeatJob]) -> None:
    """In its own thread, so that the arena's death is noticed in the middle of a heat."""
    try:
        while True:
            jobs.put(arena.recv())
    finally:
        os._exit(0)


def main() -> None:
    system.favour_throughput()
    arena = system.worker_connection(sys.argv[1])
    jobs: queue.SimpleQueue[HeatJob] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(arena, jobs), daemon=True).start()
    # Games make no cycles, and rescanning a thousand open ones would take a tenth of the time.
    gc.freeze()
    gc.set_threshold(200_000)
    while True:
        job = jobs.get()
        try:
            arena.send(play_heat(job, _Reporter(arena)))
        except (BrokenPipeError, ConnectionResetError):
            os._exit(1)
        except (ArenaFailure, OSError) as failure:
            arena.send(str(failure))
        except Exception:
            arena.send(f"a worker failed:\n{traceback.format_exc()}")
        gc.collect()


if __name__ == "__main__":
    main()
