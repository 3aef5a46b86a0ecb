"""Bots' files, kept by content hash. A folder appears and goes whole, and never changes."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from crazy8_arena import system
from crazy8_arena.bots.build import BUILDS, Builds
from crazy8_arena.bots.manifest import files_in, read_package
from crazy8_arena.bots.package import Package
from crazy8_arena.errors import ArenaFailure, BadInput


class Packages:
    def __init__(self, data: Path, keeping: bool) -> None:
        """Unless it is `keeping` anything, the data folder is left untouched."""
        self.folder = data / "bots"
        self.builds = Builds(data / BUILDS)
        self._incoming = data / "incoming" if keeping else None
        self._sizes: dict[str, int] = {}
        self._lock = threading.Lock()
        self._in_use: dict[str, set[str]] = {}
        """For each staging folder, the packages that anyone has asked for since it was made."""

    def stored(self) -> set[str]:
        names = os.listdir(self.folder) if self.folder.is_dir() else []
        return {name for name in names if re.fullmatch("[0-9a-f]{64}", name)}

    def get(self, content_hash: str) -> Package:
        self.use(content_hash)
        try:
            return read_package(self.folder / content_hash, content_hash)
        except (OSError, BadInput) as error:
            raise ArenaFailure(f"the files of bot {content_hash[:12]} are missing or damaged: {error}") from error

    def size(self, content_hash: str) -> int:
        """With its builds."""
        if content_hash not in self._sizes:
            self._sizes[content_hash] = size_of(self.folder / content_hash)
        return self._sizes[content_hash] + self.builds.size(content_hash)

    @contextlib.contextmanager
    def staging(self) -> Iterator[Path]:
        """A private folder on the same disk, for files that may never be kept.

        Until the block ends, no package that it gets, keeps or uses is freed, and nor are its builds.
        """
        if self._incoming:
            self._incoming.mkdir(mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._incoming) as folder:
            with self._lock:
                self._in_use[folder] = set()
            try:
                yield Path(folder)
            finally:
                with self._lock:
                    del self._in_use[folder]
                    for spare in self.builds.spare(lambda: self.stored().union(*self._in_use.values())):
                        self.builds.remove(spare)

    def clear_staging(self) -> None:
        if self._incoming:
            shutil.rmtree(self._incoming, ignore_errors=True)

    def keep(self, staged: Package) -> None:
        """Move a staged package in. It reaches the disk before the database may mention it."""
        self.use(staged.hash)
        target = self.folder / staged.hash
        if target.exists():
            return
        self.folder.mkdir(mode=0o700, exist_ok=True)
        for path in (*staged.folder.rglob("*"), staged.folder):
            system.flush(path)
        try:
            staged.folder.rename(target)
        except OSError:
            if not target.exists():  # else the same files have just arrived by another request
                raise
        system.flush(self.folder)

    def free(self, needed: Callable[[], set[str]], dry_run: bool) -> list[int]:
        """Delete the packages that are neither needed nor in use, with their builds, and give their sizes.

        `needed` is asked while no request can end, so what one has stored is either seen by it or still in use.
        """
        with self.staging() as bin:
            with self._lock:
                unused = self.stored().difference(needed(), *self._in_use.values())
                built = {content_hash: self.builds.size(content_hash) for content_hash in unused}
                for content_hash in () if dry_run else unused:
                    (self.folder / content_hash).rename(bin / content_hash)
                    self.builds.remove(content_hash)
            return [size_of((self.folder if dry_run else bin) / bot) + built[bot] for bot in unused]

    def use(self, content_hash: str) -> None:
        with self._lock:
            for used in self._in_use.values():
                used.add(content_hash)


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in files_in(folder))
