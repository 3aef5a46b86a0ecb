"""Commands that a message tells its reader to type."""

from __future__ import annotations

import shlex


def command_line(*words: object) -> str:
    """Quoted so that the shell hands over exactly these words. All advice is quoted here, and nowhere else."""
    return shlex.join(map(str, words))
