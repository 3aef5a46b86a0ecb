"""Commands to suggest, which work as they are printed."""

from __future__ import annotations

import sys

from crazy8_arena.cli.target import split_globals
from crazy8_sdk.shell import command_line


def arena_command(*words: object) -> str:
    """With the options by which this command was told which arena is meant."""
    return command_line("arena", *words, *split_globals(sys.argv[1:])[0])
