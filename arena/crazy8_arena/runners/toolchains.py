"""The compilers and runtimes that a runner's bots find."""

from __future__ import annotations

import hashlib
import os
import shutil

LANGUAGES = {
    "js": ("node", "--version"),
    "java": ("javac", "-version"),
    "c": ("gcc", "--version"),
    "cpp": ("g++", "--version"),
    "go": ("go", "version"),
    "rust": ("rustc", "--version"),
}
"""The command that tells each one's version."""


def fingerprint(program: str, path: str | None = None) -> str:
    """Changes when `program` is replaced on that `PATH`. One such as make may call any compiler, so then all count."""
    compilers = [command[0] for command in LANGUAGES.values()]
    # A script of the bot's own is part of its hash.
    programs = [program] if program in compilers else [*compilers, *([] if os.path.dirname(program) else [program])]
    found = [os.path.realpath(file) for name in programs if (file := shutil.which(name, path=path))]
    marks = [(file, os.path.getsize(file), os.path.getmtime(file)) for file in found]
    return hashlib.sha256(ascii(marks).encode()).hexdigest()[:16]
