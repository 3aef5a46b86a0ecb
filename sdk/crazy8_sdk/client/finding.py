"""From what a command would take for a bot to a Python file that this process can run."""

from __future__ import annotations

import atexit
import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from crazy8_sdk.client.entry import entry_of
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.packing import (
    BOUNDED_COMPRESSIONS,
    MANIFEST,
    MAX_FILES,
    MAX_UNPACKED_MB,
    is_clutter,
    locate,
    read_manifest,
)
from crazy8_sdk.samples import samples
from crazy8_sdk.suggest import unknown


class Found(NamedTuple):
    file: Path
    folder: Path | None = None
    """Unless the file was given alone."""
    params: Any = None
    """The `[params]` of its bot.toml, unchecked."""


def find_python_bot(bot: str | os.PathLike[str]) -> Found:
    """Raises `ArenaError`."""
    ref = os.fspath(bot)
    located = locate(ref, Path.cwd())
    if not located and (sample := samples().get(ref.strip().lower())):
        return Found(sample)
    path = Path(os.path.abspath(located[0] if located else ref))
    if not path.exists():
        problem = f"{unknown('sample', ref, samples())} (nor is it a file or folder; download a stored bot first)"
        raise ArenaError(problem, "NOT_FOUND")
    if path.is_dir():
        return _in_folder(path)
    if path.name.lower() == MANIFEST:
        return _in_folder(path.parent)
    return _in_folder(_unzipped(path)) if path.suffix.lower() == ".zip" else Found(path)


def _in_folder(folder: Path) -> Found:
    manifest = read_manifest(folder)
    for way in ("command", "image"):
        if way in manifest:
            raise ArenaError(f"its {MANIFEST} gives {way} and no Python entry, so only an arena can run it")
    return Found(folder / entry_of(folder, manifest.get("entry")), folder, manifest.get("params"))


def _unzipped(path: Path) -> Path:
    """Kept until Python exits, since a bot may read its files at any time."""
    folder = Path(tempfile.mkdtemp(prefix="crazy8-bot-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                member.filename = member.filename.replace("\\", "/")
            members = [
                it for it in archive.infolist() if not (it.is_dir() or any(map(is_clutter, it.filename.split("/"))))
            ]
            if len(members) > MAX_FILES or sum(member.file_size for member in members) > MAX_UNPACKED_MB << 20:
                raise ArenaError(f"the zip passes the limit of {MAX_FILES} files or {MAX_UNPACKED_MB} MB")
            if any(member.compress_type not in BOUNDED_COMPRESSIONS for member in members):
                raise ArenaError("the zip uses an unusual compression; make it with the ordinary one, Deflate")
            archive.extractall(folder, members)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise ArenaError(f"it is not a readable zip: {error}") from None
    while len(inside := list(folder.iterdir())) == 1 and inside[0].is_dir():
        folder = inside[0]
    return folder
