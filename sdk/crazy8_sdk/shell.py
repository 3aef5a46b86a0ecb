"""Commands that a message tells its reader to type."""

from __future__ import annotations

import os
import re
import shlex


def command_line(*words: object, windows: bool = os.name == "nt") -> str:
    """Quoted so that the shell hands over exactly these words. All advice is quoted here, and nowhere else."""
    return " ".join(map(_for_windows if windows else shlex.quote, map(str, words)))


def _for_windows(word: str) -> str:
    """For both cmd and PowerShell where one form suits both, and otherwise for PowerShell."""
    if re.fullmatch(r"[\w\\/:.=+-][\w\\/:.=+@~-]*", word):
        return word
    if re.search('[$`%"\u201c-\u201e]', word):
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    # A last backslash would escape the closing quote.
    return '"' + re.sub(r"\\+\Z", r"\g<0>\g<0>", word) + '"'
