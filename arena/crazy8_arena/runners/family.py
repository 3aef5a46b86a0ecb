"""A process on this host and its descendants."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator


def descendants(root: int) -> list[int]:
    """Parents come before their children."""
    if sys.platform == "linux":  # psutil would read about every process of the host
        return [int(process) for process, _ in with_threads(str(root))][1:]
    import psutil

    try:
        return [child.pid for child in psutil.Process(root).children(recursive=True)]
    except psutil.Error:
        return []


def memory_below(root: int) -> int | None:
    """The bytes that its descendants hold, without the files that they map, which many bots share."""
    import psutil  # slow to import, and not needed until a heat ends

    total = 0
    for process in descendants(root):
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
