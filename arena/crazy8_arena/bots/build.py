"""The results of bots' builds, kept by content hash and toolchain. Any may be deleted: it is then built again.

HASH/TOOLCHAIN/        a copy of the version's files, as its build left them
HASH/TOOLCHAIN.json    the size of each; written last, so that a build is whole or missing
HASH/TOOLCHAIN.lock    held by whoever builds
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from crazy8_arena import system
from crazy8_arena.bots.manifest import files_in

BUILDS = "builds"
"""The folder's name, in a data folder."""

# So that a bot which is checked and then entered is built once.
_SPARE = 8
_LOCK_EVERY = 0.05
# Backup tools pass over a folder with this file, and so does the packing of a bot that has a data folder in it.
_CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"


class Builds:
    def __init__(self, folder: Path) -> None:
        """The folder is made by the first build."""
        self.folder = folder

    def get(self, bot: str, toolchain: str, build: Callable[[Path], None]) -> Path:
        """If it is missing, `build` is given a new folder to fill. Other processes that want it wait meanwhile."""
        result = self.folder / bot / toolchain
        if not _is_whole(result):
            self._make_folder()
            with _locked(result.with_suffix(".lock")):
                if not _is_whole(result):
                    _fill(result, build)
        with contextlib.suppress(OSError):
            os.utime(result.parent)
        return result

    def newest(self, bot: str, prefix: str) -> Path | None:
        """Of those by toolchains whose names begin so."""
        listings = sorted((self.folder / bot).glob(f"{prefix}*.json"), key=os.path.getmtime, reverse=True)
        return next(filter(_is_whole, (listing.with_suffix("") for listing in listings)), None)

    def size(self, bot: str) -> int:
        return sum(sum(_listed(listing).values()) for listing in (self.folder / bot).glob("*.json"))

    def remove(self, bot: str) -> None:
        shutil.rmtree(self.folder / bot, ignore_errors=True)

    def spare(self, wanted: Callable[[], Collection[str]]) -> list[str]:
        """The bots with builds that are neither wanted nor among the last few others to be used."""
        try:
            used = {e.name: e.stat().st_mtime for e in os.scandir(self.folder) if re.fullmatch("[0-9a-f]{64}", e.name)}
        except OSError:
            return []
        return sorted(used.keys() - wanted(), key=used.__getitem__)[:-_SPARE]

    def _make_folder(self) -> None:
        for folder in (self.folder.parent, self.folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.folder / "CACHEDIR.TAG").write_text(_CACHE_TAG)


def _listed(listing: Path) -> dict[str, int]:
    try:
        return dict(json.loads(listing.read_bytes()))
    except (OSError, ValueError):
        return {}


def _is_whole(result: Path) -> bool:
    sizes = _listed(result.with_suffix(".json"))
    try:
        return bool(sizes) and all(os.path.getsize(result / name) == size for name, size in sizes.items())
    except OSError:
        return False


def _fill(result: Path, build: Callable[[Path], None]) -> None:
    listing, work = result.with_suffix(".json"), result.with_suffix(".work")
    listing.unlink(missing_ok=True)
    shutil.rmtree(work, ignore_errors=True)  # of a process that was killed
    work.mkdir()
    try:
        build(made := work / "bot")
        sizes = {path.relative_to(made).as_posix(): path.stat().st_size for path in files_in(made)}
        for name in sizes:
            system.flush(made / name)
        shutil.rmtree(result, ignore_errors=True)
        made.rename(result)
        listing.write_text(json.dumps(sizes))
    finally:
        shutil.rmtree(work, ignore_errors=True)


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        while not system.try_lock(file.fileno()):
            time.sleep(_LOCK_EVERY)
        try:
            yield
        finally:
            system.unlock(file.fileno())
