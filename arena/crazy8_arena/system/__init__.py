"""All that differs between Linux, macOS and Windows. `posix` and `windows` offer the same names."""

import sys

from crazy8_arena.errors import ArenaFailure

if sys.platform == "win32":
    from crazy8_arena.system.windows import *  # noqa: F403
else:
    from crazy8_arena.system.posix import *  # noqa: F403

PLATFORM: str = sys.platform
LINUX = PLATFORM == "linux"


def require_linux(what: str) -> None:
    if not LINUX:
        raise ArenaFailure(
            f"{what} needs Linux: only there can the arena confine other people's code. "
            "Here it plays your own bots, in the process runner"
        )
