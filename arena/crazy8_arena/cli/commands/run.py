"""`arena demo`, `run` and `resume`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.options import (
    ClusterOption,
    FormatOption,
    FromOption,
    IdArgument,
    NameOption,
    PlayersOption,
    PrivateOption,
    RunnerOption,
    SameDealsOption,
    SeedOption,
    TopOption,
    VariantsOption,
    WorkersOption,
)
from crazy8_arena.cli.render.estimate import announce, show_estimate
from crazy8_arena.cli.render.follow import follow
from crazy8_arena.cli.render.output import Format, say
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import BadInput
from crazy8_sdk.client.files import read_toml

_DEMO: dict[str, Any] = {
    "name": "demo",
    "bots": ["random", "greedy", "saver", "tracker"],
    "variants": ["classic", "action", "mau-mau"],
    "deals": 200,
    "seed": "demo",
}


def demo(context: typer.Context, workers: WorkersOption = None, format: FormatOption = Format.TABLE) -> None:
    with connect(context, plays=True, workers=workers) as session:
        follow(session.client.run(**_DEMO, workers=workers), session.embedded, format)
    if format is Format.TABLE:
        duels, games = arena_command("ratings", "--head-to-head"), arena_command("games")
        say(f"Next: `{duels}`, `{games}`, or your own bot with `arena new my-bot`.")


def run(
    context: typer.Context,
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE.toml | BOT BOT...", help="A tournament file; or names, files, folders and zips."),
    ] = None,
    from_: FromOption = None,
    top: TopOption = None,
    variant: VariantsOption = None,
    players: PlayersOption = None,
    deals: Annotated[
        int | None,
        typer.Option(metavar="N", help="Deals for each table and variant, each played from every seat. Default: 500."),
    ] = None,
    tables: Annotated[int | None, typer.Option(metavar="N", help="Play a balanced sample of this many tables.")] = None,
    time: Annotated[
        str | None, typer.Option(metavar="30m", help="Choose the deals and tables that fit in this time.")
    ] = None,
    seed: SeedOption = None,
    same_deals: SameDealsOption = False,
    gauntlet: Annotated[
        list[str] | None, typer.Option(metavar="BOT", help="Play only this bot against the rest.")
    ] = None,
    name: NameOption = None,
    private: PrivateOption = False,
    workers: WorkersOption = None,
    runner: RunnerOption = None,
    cluster: ClusterOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print its size and how long it would take.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    if not (bots := bots or []) and from_ is None:
        context.fail("Missing argument: give a tournament file, or bots, or --from ID.")
    files = [word for word in bots if word.lower().endswith(".toml") and word.rpartition("/")[2] != "bot.toml"]
    if files and len(bots) > 1:
        raise BadInput(f"give either one tournament file or bots, not both; list the bots in {files[0]}")
    file = files[0] if files else None
    settings = {
        "bots": None if file else bots or None,
        "from": from_,
        "top": top,
        "variants": variant or None,
        "players": players or None,
        "deals": deals,
        "tables": tables,
        "time": time,
        "seed": seed,
        "same_deals": same_deals or None,
        "gauntlet": gauntlet or None,
        "name": name,
        "private": private or None,
        "workers": workers,
        "runner": runner,
    }
    written = read_toml(Path(file)) if file else {}
    with connect(context, plays=not dry_run, workers=workers or _workers_in(written), cluster=cluster) as session:
        if dry_run:
            show_estimate(session.client.estimate(file, **settings), format)
        else:
            tournament = session.client.run(file, **settings)
            if tournament.expected:
                announce(tournament.expected, fitted=bool(time or "time" in written))
            follow(tournament, session.embedded, format)


def resume(
    context: typer.Context,
    id: IdArgument = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    with connect(context, plays=True, workers=workers, cluster=cluster) as session:
        follow(session.client.resume(id), session.embedded, format)


def _workers_in(written: dict[str, Any]) -> int | None:
    """An arena started for this command is sized before it reads the file, which it then checks in full."""
    workers = written.get("workers")
    return workers if isinstance(workers, int) and 0 < workers <= 1024 else None
