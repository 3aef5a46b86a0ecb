"""Names that a zip can hold, but that some systems would take for another place, a device or another file."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from crazy8_arena.errors import BadInput
from crazy8_arena.names import key
from crazy8_arena.system import PLATFORM

_DRIVE = re.compile(r"[A-Za-z]:")
_NOT_ON_WINDOWS = {
    "it holds a character that Windows forbids": re.compile(r'[<>:"|?*\x00-\x1f]'),
    "it ends in a dot or a space": re.compile(r"[. ]\Z"),
    "Windows keeps that name for a device": re.compile(
        r"\A(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[1-9¹²³]) *(\.|\Z)", re.IGNORECASE
    ),
}


def check_no_drive(paths: Iterable[PurePosixPath]) -> None:
    """In any part, since Windows starts a path afresh wherever a drive is joined to it."""
    for path in paths:
        if any(map(_DRIVE.match, path.parts)):
            raise BadInput(f"the zip holds a path that leaves it on Windows: {str(path)[:200]!r}")


def check_storable(paths: Iterable[PurePosixPath], system: str = PLATFORM) -> None:
    """Only for this system: `aux.py`, or `Makefile` beside `makefile`, makes a good bot on Linux."""
    seen: dict[str, PurePosixPath] = {}
    for path in paths:
        for why, pattern in _NOT_ON_WINDOWS.items() if system == "win32" else ():
            if any(map(pattern.search, path.parts)):
                raise BadInput(f"cannot unpack {str(path)[:200]!r} here: {why}; rename it")
        for place in (path, *path.parents) if system in ("win32", "darwin") else ():
            if (other := seen.setdefault(str(place).casefold(), place)) != place:
                both = f"{str(other)[:200]!r} and {str(place)[:200]!r}"
                raise BadInput(f"cannot unpack {both} here: they differ only in case; rename one")


def folder_names(names: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """For each name, another folder that any system can make and that a shell takes as one word."""
    folders, used = {}, set(map(key, taken))
    for name in names:
        safe = re.sub(r"[^\w.@+-]+", "_", name)[:50].strip(".-") or "_"
        safe = f"_{safe}" if any(pattern.search(safe) for pattern in _NOT_ON_WINDOWS.values()) else safe
        choices = itertools.chain([safe], (f"{safe}_{number}" for number in itertools.count(2)))
        folders[name] = next(choice for choice in choices if key(choice) not in used)
        used.add(key(folders[name]))
    return folders
