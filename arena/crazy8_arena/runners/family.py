"""A process on this host and its descendants."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator


def descendants(root: int) -> list[int]:
    """On Linux, where psutil would read about every process of the host. Parents come before their children."""
    return [int(process) for process, _ in with_threads(str(root))][1:]


def memory_below(root: int) -> int | None:
    return memory_of(descendants(root))


def memory_of(processes: list[int]) -> int | None:
    """The bytes that they hold, without the files that they map, which many bots share."""
    import psutil  # slow to import, and not needed until a heat ends

    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            held = psutil.Process(process).memory_info()
            total += held.rss - getattr(held, "shared", 0)
    return total or None


def with_threads(root: str) -> Iterator[tuple[str, list[str]]]:
    """On Linux: each process of the family, with its threads' folders in /proc."""
    waiting = [root]
    while waiting:
        process = waiting.pop()
        found = threads(process)
        yield process, found
        for thread in found:
            waiting += read(f"{thread}/children").decode().split()


def threads(process: str) -> list[str]:
    try:
        return [f"/proc/{process}/task/{thread}" for thread in os.listdir(f"/proc/{process}/task")]
    except OSError:
        return []


def read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(4096)
    except OSError:  # it has ended, or there is no /proc
        return b""
