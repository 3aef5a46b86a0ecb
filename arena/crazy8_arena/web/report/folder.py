"""Writing a report into a folder that may hold other things.

A manifest records the hash of each file written. Only a file that still has such a hash is replaced or removed.
"""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from crazy8_arena.errors import BadInput

MANIFEST = ".arena-report.json"
_FORMAT = 1


def write_folder(folder: Path, files: Iterable[tuple[str, str]]) -> None:
    """Nothing in the folder changes until every file has been made and found to have a free place."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        staging = tempfile.TemporaryDirectory(prefix=".arena-report-", dir=folder)
    except OSError as error:
        raise BadInput(f"cannot write a report into {folder}: {error.strerror}") from None
    with staging:
        stage, old = Path(staging.name), _read_manifest(folder)
        new = {}
        for name, text in files:
            (stage / name).write_bytes(data := text.encode())
            new[name] = [sha256(data).hexdigest()]
        ours = {path.name for path in folder.iterdir() if path.name in old and _hash(path) in old[path.name]}
        if taken := sorted(name for name in new if name not in ours and os.path.lexists(folder / name)):
            raise BadInput(
                f"{folder / taken[0]} is not from an earlier report, or has been edited since; "
                "move it away or choose another folder"
            )
        # Both sets are claimed first, so that a write that is cut short can be repeated.
        _write_manifest(stage, folder, {name: old.get(name, []) + new.get(name, []) for name in ours | set(new)})
        for name in new:
            (stage / name).replace(folder / name)
        for name in ours - set(new):
            (folder / name).unlink()
        _write_manifest(stage, folder, new)


def _hash(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest() if path.is_file() and not path.is_symlink() else ""


def _read_manifest(folder: Path) -> dict[str, list[str]]:
    path = folder / MANIFEST
    if not os.path.lexists(path):
        return {}
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] == _FORMAT:
            return {name: [one for one in hashes if one] for name, hashes in manifest["files"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    raise BadInput(f"{path} is not a list of files that this release wrote; choose another folder")


def _write_manifest(stage: Path, folder: Path, files: dict[str, list[str]]) -> None:
    (stage / MANIFEST).write_text(json.dumps({"format": _FORMAT, "files": files}, indent=1, sort_keys=True))
    (stage / MANIFEST).replace(folder / MANIFEST)
