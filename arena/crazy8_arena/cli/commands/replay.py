"""`arena replay`."""

from __future__ import annotations

from typing import Annotated

import typer

from crazy8_arena.cli.options import FormatOption
from crazy8_arena.cli.render.output import Format
from crazy8_arena.cli.render.replay import show_replay
from crazy8_arena.cli.session import connect


def replay(
    context: typer.Context,
    game: Annotated[str, typer.Argument(metavar="GAME", help="As `arena games` lists it, like t3-g17.")],
    format: FormatOption = Format.TABLE,
) -> None:

    with connect(context) as session:
        show_replay(session.client.game(game), format)
