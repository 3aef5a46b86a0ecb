"""`arena debug`."""

from __future__ import annotations

from typing import Annotated

import typer

from crazy8_arena.cli.interactive.debugger import debug_game
from crazy8_arena.cli.options import (
    LARGEST,
    FormatOption,
)
from crazy8_arena.cli.render.output import Format


def debug(
    context: typer.Context,
    game: Annotated[str, typer.Argument(metavar="GAME", help="As `arena games` lists it, like t3-g17.")],
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help="A Python bot: a file, folder, zip, sample or own version.")
    ],
    move: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=LARGEST, help="Stop at this move, and show what the bot saw.")
    ] = None,
    seat: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=7, help="The seat to take, from 0. Default: the bot's own.")
    ] = None,
    pdb: Annotated[
        bool, typer.Option("--pdb", help="Open Python's debugger at --move, and wherever the bot raises.")
    ] = False,
    format: FormatOption = Format.TABLE,
) -> None:

    debug_game(context, game, bot, move, seat, pdb, format)
