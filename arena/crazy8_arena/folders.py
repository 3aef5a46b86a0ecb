"""Making folders so that a command that fails leaves none behind."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path


def absent(folder: Path) -> list[Path]:
    """The folders that making this one would create, innermost first."""
    return [path for path in (folder, *folder.parents) if not os.path.lexists(path)]


def remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()


@contextlib.contextmanager
def removed_on_failure(folder: Path) -> Iterator[None]:
    """For a block that makes `folder`. What existed before stays, and so does whatever holds a file."""
    new = absent(folder)
    try:
        yield
    except BaseException:
        remove_empty(new)
        raise
