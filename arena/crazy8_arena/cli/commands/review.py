"""`arena review`."""

from __future__ import annotations

import contextlib
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.bot_files import fetch_to_import
from crazy8_arena.cli.options import FormatOption, PlayersFilter, VariantFilter
from crazy8_arena.cli.render.output import Format, say
from crazy8_arena.cli.render.review import progress_bar, show_review
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import BadInput
from crazy8_arena.names import LADDER
from crazy8_arena.review import reading
from crazy8_arena.review.reference import Reference, blaming
from crazy8_arena.text import counted
from crazy8_sdk.client.packing import local_name
from crazy8_sdk.loading import load_ready

MOST_CHOICES = 200_000


def review(
    context: typer.Context,
    bot: Annotated[str, typer.Option("--bot", metavar="BOT", help="The bot to review: a name, name@version or path.")],
    id: Annotated[
        str | None,
        typer.Argument(
            metavar="[ID]",
            show_default=False,
            help="A tournament's id or name, or ladder. Default: the latest it played in.",
        ),
    ] = None,
    reference: Annotated[
        str, typer.Option(metavar="BOT", help="The stronger Python bot: a sample, a path or a version of your own.")
    ] = "search",
    variant: VariantFilter = None,
    players: PlayersFilter = None,
    choices: Annotated[
        int, typer.Option(metavar="N", min=1, max=MOST_CHOICES, help="About how many of its choices to examine.")
    ] = 3000,
    format: FormatOption = Format.TABLE,
) -> None:
    name = local_name(bot)
    if not name.strip():
        raise BadInput("--bot needs the name of a bot")
    with contextlib.ExitStack() as cleanup:
        scratch = cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        files = fetch_to_import(context, reference, Path(scratch))
        if files.package.entry is None:
            raise BadInput(f"{reference} is a program or an image, and only a Python bot can be the reference")
        client = cleanup.enter_context(connect(context)).client
        tournament = client.tournament(id) if id else reading.latest_with(client, name)
        results = reading.read_results(client, tournament, name, variant, players)
        if tournament.id != LADDER and tournament.info.status != "finished":
            say(f"warning: {tournament.id} is {tournament.info.status}, so these results are partial.")
        say(f"Reviewing {counted(len(results.games), 'game')} of {tournament.id}, with {files.name} as the reference.")
        cleanup.enter_context(contextlib.chdir(files.source))
        cleanup.enter_context(contextlib.redirect_stdout(sys.stderr))  # what it prints would spoil the result
        with blaming(files.name, "failed to start"):
            stronger = Reference(files.name, load_ready(str(files.source / files.package.entry), files.package.values))
        with progress_bar() as progress:
            found = reading.review(client, tournament, results, stronger, choices, progress)
    show_review(found, reference, format)
