"""`arena prune` and `backup`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.render.output import say
from crazy8_arena.cli.session import connect
from crazy8_arena.cli.target import Target
from crazy8_arena.errors import BadInput
from crazy8_arena.text import counted
from crazy8_sdk.shell import command_line


def prune(
    context: typer.Context,
    older_than: Annotated[float, typer.Option(metavar="DAYS", min=0, help="Tournaments that ended this long ago.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count.")] = False,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Spare this tournament, and its bots' files. Repeat it for several."),
    ] = None,
) -> None:
    with connect(context, writes=True) as session:
        pruned = session.client.admin.prune(older_than, dry_run, keep or ())
    done = "Would prune" if dry_run else "Pruned"
    files = f"the files of {counted(pruned.versions, 'old version')} ({pruned.version_bytes / (1 << 20):.1f} MB)"
    say(f"{done} {counted(pruned.games, 'game')} of {counted(pruned.tournaments, 'tournament')}, and {files}.")
    if pruned.kept:
        say(f"Spared: {', '.join(pruned.kept)}.")


def backup(
    context: typer.Context, file: Annotated[Path, typer.Argument(metavar="FILE", help="The zip to write.")]
) -> None:
    target: Target = context.find_root().obj
    if not target.server and not (target.data / "arena.db").is_file():
        raise BadInput(f"there is no arena in {target.data}; name its folder with --data")
    if not target.server and file.resolve().parent == target.data.resolve() and file.name.startswith("arena."):
        raise BadInput(f"{file} is one of the arena's own files; choose another name")
    with connect(context) as session:
        session.client.admin.backup(file)
    say(f"Saved {file}. Open it with: {command_line('arena', '--data', 'NEW-FOLDER', 'restore', file)}")
