"""`arena knockout`."""

from __future__ import annotations

from typing import Annotated

import typer

from crazy8_arena.cli.options import (
    ClusterOption,
    FileOption,
    FormatOption,
    FromOption,
    NameOption,
    PrivateOption,
    RunnerOption,
    SeedOption,
    TopOption,
    VariantsOption,
    WorkersOption,
)
from crazy8_arena.cli.render.estimate import announce
from crazy8_arena.cli.render.follow import follow
from crazy8_arena.cli.render.output import Format
from crazy8_arena.cli.session import connect


def knockout(
    context: typer.Context,
    bots: Annotated[
        list[str] | None, typer.Argument(metavar="BOT BOT...", help="Names, files, folders and zips, best seed first.")
    ] = None,
    from_: FromOption = None,
    top: TopOption = None,
    variant: VariantsOption = None,
    deals: Annotated[
        int | None,
        typer.Option(metavar="N", help="Deals for each tie and variant, each played from both seats. Default: 500."),
    ] = None,
    seed: SeedOption = None,
    file: FileOption = None,
    name: NameOption = None,
    private: PrivateOption = False,
    workers: WorkersOption = None,
    runner: RunnerOption = None,
    cluster: ClusterOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    if not bots and from_ is None:
        context.fail("Missing argument: give bots, best seed first, or --from ID.")
    with connect(context, plays=True, workers=workers, cluster=cluster) as session:
        tournament = session.client.knockout(
            bots or None,
            from_=from_,
            top=top,
            file=file,
            variants=variant or None,
            deals=deals,
            seed=seed,
            name=name,
            private=private or None,
            workers=workers,
            runner=runner,
        )
        if tournament.expected:
            announce(tournament.expected, shorter="`--deals N` shortens each tie.")
        follow(tournament, session.embedded, format)
