"""Commands for making a bot better, and for checking results."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.common import (
    LARGEST,
    ClusterOption,
    Format,
    FormatOption,
    PlayersOption,
    RunnerOption,
    VariantsOption,
    WorkersOption,
    connect,
)

commands = typer.Typer()

_FileOption = Annotated[
    Path | None, typer.Option(metavar="FILE.toml", help="Use the variants and clock of this tournament or ladder file.")
]


@commands.command()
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
    seed: Annotated[str | None, typer.Option(metavar="S", help="The same seed gives the same games.")] = None,
    file: _FileOption = None,
    workers: WorkersOption = None,
    runner: RunnerOption = None,
    cluster: ClusterOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Play until NEW proves better than OLD, worse, or no different."""
    from crazy8_arena.cli.comparison import see_comparison_through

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
            workers=workers,
            runner=runner,
        )
        see_comparison_through(session, tournament, format)


@commands.command()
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
    """Run a bot in this process on a stored game, and list where it now chooses differently."""
    from crazy8_arena.cli.debugging import debug_game

    debug_game(context, game, bot, move, seat, pdb, format)


@commands.command()
def play(
    context: typer.Context,
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help="One to seven opponents.")],
    variant: Annotated[str | None, typer.Option(metavar="V", help="The variant to play. Default: classic.")] = None,
    seat: Annotated[int, typer.Option(metavar="N", min=0, max=7, help="Your seat. Seat 0 leads.")] = 0,
    seed: Annotated[str | None, typer.Option(metavar="S", help="The same seed gives the same cards.")] = None,
    file: _FileOption = None,
    runner: RunnerOption = None,
) -> None:
    """Play a game against bots yourself. Nothing is stored."""
    from crazy8_arena.cli.playing import play_game

    play_game(context, bots, variant, seat, seed, file, runner)


@commands.command()
def verify(
    export: Annotated[
        Path, typer.Argument(metavar="EXPORT", help="A file from `arena export`, perhaps zipped; or - for stdin.")
    ],
    seed_hash: Annotated[
        list[str] | None,
        typer.Option(metavar="HASH", help="The seed hash published at the start. Repeat it for several tournaments."),
    ] = None,
    plan_hash: Annotated[
        list[str] | None,
        typer.Option(metavar="HASH", help="The plan hash, which also covers the bots, schedule and rules. Repeatable."),
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Deal and referee every game of an export again, and recompute its ratings. It needs no arena."""
    from crazy8_arena.cli.verifying import verify_export

    verify_export(export, seed_hash or [], plan_hash or [], format)
