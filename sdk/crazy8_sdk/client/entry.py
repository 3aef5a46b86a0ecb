"""Which file of a bot's folder is the Python bot."""

from __future__ import annotations

import os
from pathlib import Path, PurePosixPath

from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.packing import MANIFEST, read_manifest
from crazy8_sdk.suggest import unknown


def holds(folder: Path, relative: str) -> bool:
    path = PurePosixPath(relative)
    return not Path(relative).anchor and ".." not in path.parts and os.path.isfile(folder / path)


def entry_of(folder: Path, entry: object) -> str:
    """`entry` is that of its bot.toml, if any."""
    if entry is None:
        scripts = [path.name for path in folder.iterdir() if path.suffix.lower() == ".py" and path.is_file()]
        chosen = [name for name in scripts if name.lower() == "bot.py"] or scripts
        if len(chosen) != 1:
            raise ArenaError(
                f"there is no bot.py, and no {MANIFEST} with an entry, a command or an image{_hint(folder)}"
            )
        return chosen[0]
    relative = str(entry).strip().replace("\\", "/")
    if not holds(folder, relative):
        scripts = [path.relative_to(folder).as_posix() for path in folder.rglob("*.py")]
        raise ArenaError(f"{MANIFEST}: {unknown('entry file', relative, scripts)}")
    return str(PurePosixPath(relative))


def leaves_params_behind(file: Path) -> bool:
    """Whether it is the entry of a folder whose bot.toml gives it values."""
    try:
        manifest = read_manifest(file.parent) if file.suffix.lower() == ".py" else {}
        return bool(manifest.get("params")) and entry_of(file.parent, manifest.get("entry")) == file.name
    except ArenaError:  # the file alone may be a sound bot
        return False


def _hint(folder: Path) -> str:
    for path in sorted((path for path in folder.rglob("*") if path.is_file()), key=Path.as_posix):
        found, name = path.relative_to(folder), path.name.lower()
        if name in ("bot.py.txt", f"{MANIFEST}.txt"):
            return f"; rename {found} without its .txt"
        if name in ("bot.py", MANIFEST) and path.parent != folder:
            return f"; there is {found}, so give the folder {found.parent} alone"
    return ""
