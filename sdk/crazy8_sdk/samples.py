"""Where the sample bots are."""

from __future__ import annotations

from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def samples() -> dict[str, Path]:
    """Each sample's file. A wheel holds them inside the arena's package; a checkout keeps them at its top."""
    arena = find_spec("crazy8_arena")
    if not (arena and arena.origin):  # a bot in a container has the SDK alone
        return {}
    package = Path(arena.origin).parent
    installed = package / "sample_bots"
    folder = installed if installed.is_dir() else package.parent.parent / "sample_bots" / "python"
    return {path.parent.name: path for path in sorted(folder.glob("*/bot.py"))}
