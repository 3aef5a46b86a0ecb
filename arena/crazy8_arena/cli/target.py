"""The global options, which say what arena is meant."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

_VALUES_TAKEN = {"--data": 1, "--server": 1, "--ca": 1, "--plaintext": 0}


@dataclass(frozen=True)
class Target:
    data: Path
    server: str | None = None
    ca: Path | None = None
    plaintext: bool = False


def split_globals(words: list[str]) -> tuple[list[str], list[str]]:
    """The global options, which people also write after the command, and the other words."""
    options: list[str] = []
    rest: list[str] = []
    while words and words[0] != "--":
        option, joined, _ = words[0].partition("=")
        size = 1 if joined else 1 + _VALUES_TAKEN.get(option, 0)
        (options if option in _VALUES_TAKEN and size <= len(words) else rest).extend(words[:size])
        words = words[size:]
    return options, rest + words
