"""`arena bots`, `withdraw`, `download` and `disqualify`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.options import FormatOption
from crazy8_arena.cli.render.output import Column, Format, say, show
from crazy8_arena.cli.render.people import minute
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import BadInput
from crazy8_arena.names import AS_LISTED


def bots(
    context: typer.Context,
    all_versions: Annotated[bool, typer.Option("--all", help="List older versions too.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:

    columns = [
        Column("Bot", lambda row: row.bot),
        Column("Version", lambda row: row.version or "", right=True),
        Column("Owner", lambda row: row.owner),
        Column("Status", lambda row: row.status + (", late" if row.late else "")),
        Column("Added (UTC)", lambda row: minute(row.created), spare=True),
        Column("Hash", lambda row: (row.hash or "")[:12], spare=True),
    ]
    with connect(context) as session:
        show(session.client.bots(all_versions), columns, format)


def withdraw(context: typer.Context, bot: Annotated[str, typer.Argument(metavar="BOT")]) -> None:
    with connect(context, writes=True) as session:
        session.client.withdraw(bot)
    say(f"{bot} is withdrawn.")


def download(
    context: typer.Context,
    bot: Annotated[str | None, typer.Argument(metavar="BOT", help="A name, or name@version.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: BOT.zip. With --all, a new folder or a .zip.")
    ] = None,
    everyone: Annotated[
        bool, typer.Option("--all", help="For admins: every submitted bot, in submissions/OWNER/BOT.")
    ] = False,
) -> None:
    if everyone == (bot is not None):
        raise BadInput("give either a BOT or --all")
    if bot is None:
        with connect(context) as session:
            session.client.admin.download_all(folder := out or Path("submissions"))
        say(f"Saved {folder}, with a list in index.csv. It is other people's code: read it, but do not run it.")
        return
    target = out or Path(f"{Path(bot).name.replace('@', '-').removeprefix(AS_LISTED)}.zip")
    if out is None and target.exists():
        raise BadInput(f"{target} already exists; name the file to write with --out")
    with connect(context) as session:
        session.client.download(bot, target)
    say(f"Saved {target}.")


def disqualify(
    context: typer.Context,
    bot: Annotated[str, typer.Argument(metavar="BOT")],
    undo: Annotated[bool, typer.Option("--undo", help="Let it back in.")] = False,
) -> None:
    with connect(context, writes=True) as session:
        session.client.admin.disqualify(bot, undo)
    say(f"{bot} is {'no longer ' if undo else ''}disqualified.")
