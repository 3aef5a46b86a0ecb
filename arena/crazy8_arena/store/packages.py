"""Bots' files, kept by content hash. A folder appears whole or not at all, and never changes."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from crazy8_arena.bots.manifest import files_in, read_package
from crazy8_arena.bots.package import Package
from crazy8_arena.errors import ArenaFailure, BadInput


class Packages:
    def __init__(self, data: Path, keeping: bool) -> None:
        """Unless it is `keeping` anything, the data folder is left untouched."""
        self.folder = data / "bots"
        self._incoming = data / "incoming" if keeping else None
        self._sizes: dict[str, int] = {}

    def get(self, content_hash: str) -> Package:
        try:
            return read_package(self.folder / content_hash, content_hash)
        except (OSError, BadInput) as error:
            raise ArenaFailure(f"the files of bot {content_hash[:12]} are missing or damaged: {error}") from error

    def size(self, content_hash: str) -> int:
        if content_hash not in self._sizes:
            self._sizes[content_hash] = size_of(self.folder / content_hash)
        return self._sizes[content_hash]

    @contextlib.contextmanager
    def staging(self) -> Iterator[Path]:
        """A private folder on the same disk, for files that may never be kept."""
        if self._incoming:
            self._incoming.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._incoming) as folder:
            yield Path(folder)

    def clear_staging(self) -> None:
        if self._incoming:
            shutil.rmtree(self._incoming, ignore_errors=True)

    def keep(self, staged: Package) -> None:
        """Move a staged package in. It reaches the disk before the database may mention it."""
        target = self.folder / staged.hash
        if target.exists():
            return
        self.folder.mkdir(mode=0o700, exist_ok=True)
        for path in (*staged.folder.rglob("*"), staged.folder):
            _flush(path)
        try:
            staged.folder.rename(target)
        except OSError:
            if not target.exists():  # else the same files have just arrived by another request
                raise
        _flush(self.folder)


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in files_in(folder))


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
