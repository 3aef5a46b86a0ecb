"""Whether a worker's bots find the libraries that they were checked with on the arena's machine."""

from __future__ import annotations

import re
from collections.abc import Mapping

from crazy8_arena.errors import ArenaFailure

# Installers put these in some environments and not in others, and no bot needs them.
_PACKAGING = {"pip", "setuptools", "wheel", "uv"}


def check_alike(runner: str, ours: Mapping[str, str], theirs: Mapping[str, str]) -> None:
    """Versions may differ from their third number on, where by custom only faults are mended."""
    ours, theirs = _by_plain_name(ours), _by_plain_name(theirs)
    if missing := sorted(ours.keys() - theirs.keys()):
        raise ArenaFailure(f"its {runner} runner lacks libraries that the arena's has: {', '.join(missing)}")
    if unlike := sorted(name for name in ours if ours[name].split(".")[:2] != theirs[name].split(".")[:2]):
        listed = ", ".join(f"{name} {theirs[name]} (the arena's has {ours[name]})" for name in unlike)
        remedy = "give both the same bot image" if runner == "docker" else "install the same on both"
        raise ArenaFailure(f"its {runner} runner has other versions: {listed}; {remedy}")


def _by_plain_name(libraries: Mapping[str, str]) -> dict[str, str]:
    named = {re.sub(r"[-_.]+", "-", name).lower(): version for name, version in libraries.items()}
    return {name: version for name, version in named.items() if name not in _PACKAGING}
