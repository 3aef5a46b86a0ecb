"""The bots that a worker holds, by content hash, and the parcels in which they travel."""

from __future__ import annotations

import contextlib
import os
import shutil
import threading
import time
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from crazy8_arena.bots.build import BUILDS, Builds
from crazy8_arena.bots.manifest import content_hash, files_in
from crazy8_arena.errors import ArenaFailure

Parcel = list[tuple[str, bytes]]
"""Pieces of files, each with its file's path. A file's pieces come in order."""

_PARCEL_BYTES = 4 << 20
# Twice what a table of eight of the largest bots takes.
_MOST_BYTES = 4 << 30
_ABANDONED_AFTER = 3600.0


def parcels(folder: Path) -> Iterator[Parcel]:
    """Small enough that a large bot neither fills the scheduler's memory nor holds up its other traffic."""
    parcel: Parcel = []
    room = _PARCEL_BYTES
    for path in files_in(folder):
        with path.open("rb") as file:
            while True:
                piece = file.read(room)
                parcel.append((path.relative_to(folder).as_posix(), piece))
                room -= len(piece)
                if room:
                    break
                yield parcel
                parcel, room = [], _PARCEL_BYTES
    yield parcel


class BotCache:
    """A bot appears whole and verified, or not at all. Past `most_bytes`, those unused for longest go.

    Builds do not travel: a worker makes its own, for its own machine, and they go with their bot.
    """

    def __init__(self, folder: Path, most_bytes: int = _MOST_BYTES) -> None:
        self._incoming = folder / "incoming"
        self._folder = folder
        self.builds = Builds(folder / BUILDS)
        self._most_bytes = most_bytes
        self._lock = threading.Lock()
        self._sizes: dict[str, int] = {}  # in order of last use
        self._files: dict[str, list[Path]] = {}
        self._in_use: Counter[str] = Counter()
        self._deliveries: dict[str, float] = {}

    def folder_of(self, bot: str) -> Path:
        return self._folder / bot

    def lacks(self, bots: Collection[str]) -> list[str]:
        """Looks at the disk, since systems clear old files out of the temporary folder."""
        return [bot for bot in bots if not ((files := self._files.get(bot)) and all(map(Path.exists, files)))]

    @contextlib.contextmanager
    def holding(self, bots: Collection[str]) -> Iterator[bool]:
        """Whether all of the bots are here. None of them is dropped meanwhile."""
        with self._lock:
            self._in_use.update(bots)
            for bot in self._sizes.keys() & bots:
                self._sizes[bot] = self._sizes.pop(bot)
        try:
            yield not self.lacks(bots)
        finally:
            with self._lock:
                self._in_use -= Counter(bots)

    def receive(self, delivery: str, parcel: Parcel) -> None:
        self._deliveries[delivery] = time.monotonic()
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = self._incoming / delivery
        for name, piece in parcel:
            path = folder / name
            if ".." in path.parts or not path.is_relative_to(folder):
                raise ArenaFailure(f"a bot's file lies outside its folder: {name!r}")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                file.write(piece)

    def keep(self, delivery: str, bot: str) -> None:
        folder = self._incoming / delivery
        try:
            if content_hash(folder) != bot:
                raise ArenaFailure(f"the files of bot {bot[:12]} do not match their hash")
            for path in (folder, *folder.rglob("*")):
                path.chmod(0o755)  # as in the arena's store: an isolated bot is another user
            size = sum(map(os.path.getsize, files_in(folder)))
            with self._lock:
                if self.lacks([bot]):
                    self._sizes.pop(bot, None)
                    self._make_room(size)
                    # File by file, for a heat may be using what is left of an earlier copy.
                    kept = shutil.copytree(folder, self.folder_of(bot), copy_function=os.replace, dirs_exist_ok=True)
                    self._sizes[bot], self._files[bot] = size, files_in(kept)
        finally:
            self._drop_deliveries(delivery)

    def _make_room(self, size: int) -> None:
        sizes = {bot: own + self.builds.size(bot) for bot, own in self._sizes.items()}
        for bot in [bot for bot in sizes if not self._in_use[bot]]:
            if sum(sizes.values()) + size <= self._most_bytes:
                return
            del sizes[bot], self._sizes[bot], self._files[bot]
            self.builds.remove(bot)
            shutil.rmtree(self.folder_of(bot), ignore_errors=True)

    def _drop_deliveries(self, ended: str) -> None:
        """That one, and any whose arena stopped halfway."""
        for delivery, heard in self._deliveries.copy().items():
            if delivery == ended or time.monotonic() - heard > _ABANDONED_AFTER:
                self._deliveries.pop(delivery, None)
                shutil.rmtree(self._incoming / delivery, ignore_errors=True)
