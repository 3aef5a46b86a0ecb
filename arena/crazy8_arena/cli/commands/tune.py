"""`arena tune`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.bots.params import write_values
from crazy8_arena.cli.options import (
    LARGEST,
    BotArgument,
    ClusterOption,
    FileOption,
    FormatOption,
    PlayersOption,
    RunnerOption,
    SeedOption,
    VariantsOption,
    WorkersOption,
)
from crazy8_arena.cli.render.estimate import announce
from crazy8_arena.cli.render.follow import follow
from crazy8_arena.cli.render.output import Format, say
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import ArenaProblem, BadInput
from crazy8_sdk import ArenaError
from crazy8_sdk.client.packing import MANIFEST, locate
from crazy8_sdk.client.results import Tuning
from crazy8_sdk.params import ParamError


def tune(
    context: typer.Context,
    bot: BotArgument,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="BOT", help="An opponent. Repeat it for several. Default: the bot as it is."),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=LARGEST, help="The budget, a fifth of it to confirm. Default: 30,000."),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A parameter to tune. Repeat it for several. Default: all with a range."),
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Put the values in the folder's bot.toml, if they prove better.")
    ] = False,
    variant: VariantsOption = None,
    players: PlayersOption = None,
    tables: Annotated[
        int | None, typer.Option(metavar="N", help="The most tables to make from many opponents. Default: 10.")
    ] = None,
    seed: SeedOption = None,
    file: FileOption = None,
    workers: WorkersOption = None,
    runner: RunnerOption = None,
    cluster: ClusterOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    folder = _folder_of(bot) if write else None
    with connect(context, plays=True, workers=workers, cluster=cluster) as session:
        tournament = session.client.tune(
            bot,
            against=against or (),
            games=games,
            only=only or (),
            file=file,
            variants=variant or None,
            players=players or None,
            tables=tables,
            seed=seed,
            workers=workers,
            runner=runner,
        )
        if tournament.expected:
            announce(tournament.expected, shorter="`--games N` lowers the budget.")
        follow(tournament, session.embedded, format)
        if folder:
            _write(folder, tournament.tuning())


def _folder_of(bot: str) -> Path:
    path, _ = locate(bot, Path.cwd()) or (None, "")
    if path and (path.is_dir() or path.name == MANIFEST):
        return path if path.is_dir() else path.parent
    raise BadInput(
        f"--write changes the {MANIFEST} in a bot's folder, and {bot} is not a folder; "
        "give the folder, or leave out --write and copy the values that are printed"
    )


def _write(folder: Path, result: Tuning) -> None:
    if result.verdict != "better":
        say(f"{MANIFEST} is unchanged, since these values did not prove better.")
        return
    try:
        say(f"Wrote the values to {write_values(folder, result.params)}.")
    except (OSError, ArenaError, ParamError) as error:  # it may have been edited during the run
        why = getattr(error, "strerror", None) or error
        raise ArenaProblem(f"cannot write {folder / MANIFEST}, so copy the values above: {why}") from None
