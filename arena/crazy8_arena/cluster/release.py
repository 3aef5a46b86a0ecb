"""Which arena this is. Workers of another one could deal, referee, isolate or record differently."""

from __future__ import annotations

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

import crazy8_sdk

_SDK, _ARENA = Path(crazy8_sdk.__file__).parent, Path(__file__).parent.parent
_PLAYING_CODE = (_SDK, *(_ARENA / part for part in ("bots", "runners", "match", "workers", "cluster", "system")))


@cache
def release() -> str:
    """With a digest of the code that plays, since installs from different commits can share a version number.

    Arenas of any version ask workers for this, so it keeps its name and place.
    """
    digest = hashlib.sha256()
    sources = [path for folder in _PLAYING_CODE for path in sorted(folder.rglob("*.py"))]
    for path in (*sources, _ARENA / "sockets.py", _ARENA / "names.py"):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return f"{version('crazy8-arena')} (code {digest.hexdigest()[:8]})"
