"""The private folders that hold a bot's socket and the copy of its files."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from crazy8_arena import system
from crazy8_arena.sockets import socket_folder, temporary_root

_PREFIX = "crazy8-of-"


def has_keepers() -> bool:
    """Whether bots are started by `launcher`, whose keepers remove these folders whatever happens."""
    return system.LINUX and not os.environ.get("ARENA_PORTABLE")


def new_scratch() -> Path:
    return socket_folder() if has_keepers() else socket_folder(f"{_PREFIX}{os.getpid()}-")


def remove_abandoned() -> None:
    """Those whose maker was killed."""
    if has_keepers():
        return
    for folder in Path(temporary_root()).glob(f"{_PREFIX}*-*"):
        maker = folder.name.removeprefix(_PREFIX).partition("-")[0]
        if maker.isdecimal() and _has_ended(int(maker)):
            shutil.rmtree(folder, ignore_errors=True)


def _has_ended(pid: int) -> bool:
    """An orphan keeps its id until init reaps it, which in a container may be never."""
    import psutil  # slow to import

    try:
        return bool(psutil.Process(pid).status() == psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False
