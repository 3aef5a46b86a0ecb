"""`arena restore`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.render.output import say
from crazy8_arena.cli.target import Target
from crazy8_arena.errors import BadInput
from crazy8_arena.folders import removed_on_failure
from crazy8_arena.store.backup import restore_backup


def restore(context: typer.Context, file: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:

    target: Target = context.find_root().obj
    if target.server:
        raise BadInput("a backup is restored into a data folder on this machine; leave out --server and ARENA_SERVER")
    with removed_on_failure(target.data):
        restore_backup(file, target.data)
    say(f"Restored {file} into {target.data}.")
