"""`arena compare`."""

from __future__ import annotations

from typing import Annotated

import typer

from crazy8_arena.cli.options import (
    ClusterOption,
    FileOption,
    FormatOption,
    PlayersOption,
    RunnerOption,
    SameDealsOption,
    SeedOption,
    VariantsOption,
    WorkersOption,
)
from crazy8_arena.cli.render.follow import follow
from crazy8_arena.cli.render.output import Format
from crazy8_arena.cli.session import connect


def compare(
    context: typer.Context,
    new: Annotated[str, typer.Argument(metavar="NEW", help="A name, name@version, .py file, folder or zip.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The version to measure it against.")],
    variant: VariantsOption = None,
    players: PlayersOption = None,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="BOT", help="An opponent for both. Repeat it for several. Default: OLD itself."),
    ] = None,
    margin: Annotated[
        float, typer.Option(metavar="POINTS", help="A difference too small to matter, in points of win rate.")
    ] = 1.0,
    max_deals: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=10_000_000, help="Give up after this many deals. Default: 50,000."),
    ] = None,
    tables: Annotated[
        int | None, typer.Option(metavar="N", help="The most tables to make from a large field. Default: 10.")
    ] = None,
    seed: SeedOption = None,
    same_deals: SameDealsOption = False,
    file: FileOption = None,
    workers: WorkersOption = None,
    runner: RunnerOption = None,
    cluster: ClusterOption = None,
    format: FormatOption = Format.TABLE,
) -> None:

    with connect(context, plays=True, workers=workers, cluster=cluster) as session:
        tournament = session.client.compare(
            new,
            old,
            field=field or (),
            margin=margin,
            max_deals=max_deals,
            file=file,
            variants=variant or None,
            players=players or None,
            tables=tables,
            seed=seed,
            same_deals=same_deals or None,
            workers=workers,
            runner=runner,
        )
        follow(tournament, session.embedded, format)
