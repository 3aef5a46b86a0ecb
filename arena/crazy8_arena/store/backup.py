"""A whole data folder as one zip, and back."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import tempfile
import zipfile
import zlib
from pathlib import Path

from crazy8_arena import system
from crazy8_arena.bots.manifest import files_in
from crazy8_arena.errors import BadInput
from crazy8_arena.store.store import DATABASE, Store


def write_backup(store: Store, target: Path) -> None:
    """Safe while the arena runs: a version's files are in place before its row, and never change.

    If pruning takes any away meanwhile, which another process may do, it begins again.
    """
    while True:
        before = store.packages.stored()
        try:
            _write(store, target)
        except FileNotFoundError:
            if before <= store.packages.stored():
                raise
        if before <= store.packages.stored():
            return


def _write(store: Store, target: Path) -> None:
    copy = target.with_name(DATABASE)
    store.database.copy_to(copy)
    with contextlib.closing(sqlite3.connect(copy)) as snapshot:
        hashes = [row[0] for row in snapshot.execute("SELECT DISTINCT hash FROM versions")]
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.write(copy, DATABASE)
        for content_hash in hashes:
            for path in files_in(store.packages.folder / content_hash):
                archive.write(path, path.relative_to(store.folder))
    copy.unlink()


def restore_backup(source: Path, folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or set(os.listdir(folder)) - {"lost+found"}):
        raise BadInput(f"{folder} is not empty; restore into a new data folder with --data")
    try:
        with zipfile.ZipFile(source) as archive:
            if DATABASE not in archive.namelist():
                raise BadInput(f"{source} is not a backup of an arena")
            folder.mkdir(parents=True, exist_ok=True)
            system.make_private(folder)
            with tempfile.TemporaryDirectory(dir=folder) as staging:
                archive.extractall(staging)
                _renew_id(Path(staging, DATABASE))
                for path in Path(staging).rglob("*"):
                    path.chmod(0o600 if path == Path(staging, DATABASE) else 0o755)
                # The database comes last: without it, the folder does not pass for an arena.
                for name in sorted(os.listdir(staging), key=lambda name: name == DATABASE):
                    os.rename(Path(staging, name), folder / name)
    except (OSError, zipfile.BadZipFile, zlib.error, EOFError, sqlite3.Error) as error:
        raise BadInput(f"cannot restore {source}: {error}") from None


def _renew_id(database: Path) -> None:
    """The original may still be running, and two arenas with one id would remove each other's containers."""
    with contextlib.closing(sqlite3.connect(database)) as sql, sql:
        sql.execute("UPDATE settings SET value = lower(hex(randomblob(8))) WHERE name = 'arena_id'")
