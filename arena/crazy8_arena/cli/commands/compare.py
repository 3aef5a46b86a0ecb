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
from crazy8_arena.cli.render.output import Format, say
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import BadInput
from crazy8_sdk.params import simplest


def compare(
    context: typer.Context,
    new: Annotated[str, typer.Argument(metavar="NEW", help="A name, name@version, .py file, folder or zip.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The version to measure it against.")],
    set_: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A value for a parameter of NEW. Repeat it for several."),
    ] = None,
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
    params = _values(set_ or [])
    with connect(context, plays=True, workers=workers, cluster=cluster) as session:
        tournament = session.client.compare(
            new,
            old,
            field=field or (),
            margin=margin,
            max_deals=max_deals,
            params=params,
            file=file,
            variants=variant or None,
            players=players or None,
            tables=tables,
            seed=seed,
            same_deals=same_deals or None,
            workers=workers,
            runner=runner,
        )
        if params:
            values = ", ".join(f"{name} = {simplest(value)}" for name, value in params.items())
            say(f"{tournament.info.bots[0]} is {new} with {values}.")
        follow(tournament, session.embedded, format)


def _values(settings: list[str]) -> dict[str, float]:
    values = {}
    for setting in settings:
        name, _, written = (part.strip() for part in setting.partition("="))
        if name in values:
            raise BadInput(f"--set gives {name[:80]} twice")
        try:
            values[name] = float(written)
        except ValueError:
            raise BadInput(f"--set takes one name and one number, like keep=2.5, not {setting[:80]!r}") from None
    return values
