"""`arena ratings` and `summary`."""

from __future__ import annotations

from typing import Annotated

import typer

from crazy8_arena.cli.options import FormatOption, IdArgument, PlayersFilter, VariantFilter
from crazy8_arena.cli.render.output import Format
from crazy8_arena.cli.render.ratings import show_by_variant, show_head_to_head, show_ratings, show_summary
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import BadInput


def ratings(
    context: typer.Context,
    id: IdArgument = None,
    variant: VariantFilter = None,
    players: PlayersFilter = None,
    head_to_head: Annotated[bool, typer.Option("--head-to-head", help="Show each bot against each other bot.")] = False,
    by_variant: Annotated[bool, typer.Option("--by-variant", help="Show every variant and table size apart.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:

    if head_to_head and by_variant:
        raise BadInput("give --head-to-head or --by-variant, not both; --variant narrows either")
    view = show_head_to_head if head_to_head else show_by_variant if by_variant else show_ratings
    with connect(context) as session:
        view(session.client.tournament(id), format, variant, players)


def summary(context: typer.Context, id: IdArgument = None, format: FormatOption = Format.TABLE) -> None:

    with connect(context) as session:
        show_summary(session.client.tournament(id).summary(), format)
