"""`arena report`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.options import IdArgument
from crazy8_arena.cli.render.output import say
from crazy8_arena.cli.session import connect
from crazy8_arena.folders import removed_on_failure
from crazy8_arena.text import counted, printable
from crazy8_arena.web.pages.source import games_are_open
from crazy8_arena.web.report.files import report_files
from crazy8_arena.web.report.folder import write_folder
from crazy8_arena.web.report.source import ReportSource


def report(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write. Other files in it are left alone.")],
    id: IdArgument = None,
    replays: Annotated[int, typer.Option(metavar="N", min=0, max=1000, help="The most games to include.")] = 100,
) -> None:

    folder = out.expanduser()
    with connect(context) as session, removed_on_failure(folder):
        source = ReportSource(session.client, id, replays)
        write_folder(folder, report_files(source))
    info = source.info
    if games_are_open(info):
        say(f"Wrote the report of {info.id} with {counted(len(source.sample), 'replay')}.")
    else:
        say(f"{info.id} has not ended, so its report has the ratings so far, but no games and no seed.")
    print(printable(str(folder / "index.html")))
