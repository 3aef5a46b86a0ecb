"""`arena status`."""

from __future__ import annotations

from typing import Annotated

import typer

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.options import FormatOption
from crazy8_arena.cli.render.output import Format, say, show_one
from crazy8_arena.cli.render.status import status_lines
from crazy8_arena.cli.session import connect


def status(
    context: typer.Context,
    user: Annotated[
        str | None, typer.Option("--user", metavar="USER", help="For admins: see this user's or team's.")
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    with connect(context) as session:
        found = session.client.status(user)
    show_one(found, status_lines(found), format)
    if not (found.bots or found.closed or user):
        say(f"Enter a bot with: {arena_command('submit', 'PATH')}")
    for bot in found.bots:
        if bot.rating and bot.rating.faults:
            say(f"To see its faults: {arena_command('logs', bot.bot, '--tournament', 'ladder')}")
