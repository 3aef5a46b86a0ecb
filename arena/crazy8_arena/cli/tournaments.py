"""Commands that start, list and stop tournaments."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from crazy8_arena.cli.common import (
    ClusterOption,
    Format,
    FormatOption,
    IdArgument,
    PlayersOption,
    RunnerOption,
    Session,
    VariantsOption,
    WorkersOption,
    connect,
    say,
)
from crazy8_arena.errors import BadInput
from crazy8_arena.text import duration

if TYPE_CHECKING:
    from crazy8_sdk.client.results import Estimate
    from crazy8_sdk.client.tournament import Tournament

commands = typer.Typer()

_DEMO: dict[str, Any] = {
    "name": "demo",
    "bots": ["random", "greedy", "saver", "tracker"],
    "variants": ["classic", "action", "mau-mau"],
    "deals": 200,
    "seed": "demo",
}


@commands.command()
def demo(context: typer.Context, workers: WorkersOption = None, format: FormatOption = Format.TABLE) -> None:
    """Play the sample bots against each other, and rank them."""
    with connect(context, plays=True, workers=workers) as session:
        _see_through(session, session.client.run(**_DEMO, workers=workers), format)
    if format is Format.TABLE:
        say("Next: `arena ratings --head-to-head`, `arena games`, or your own bot with `arena new my-bot`.")


@commands.command()
def run(
    context: typer.Context,
    bots: Annotated[
        list[str],
        typer.Argument(metavar="FILE.toml | BOT BOT...", help="A tournament file; or names, files, folders and zips."),
    ],
    variant: VariantsOption = None,
    players: PlayersOption = None,
    deals: Annotated[
        int | None,
        typer.Option(metavar="N", help="Deals for each table and variant, each played from every seat. Default: 500."),
    ] = None,
    tables: Annotated[int | None, typer.Option(metavar="N", help="Play a balanced sample of this many tables.")] = None,
    seed: Annotated[str | None, typer.Option(metavar="S", help="The same seed gives the same games.")] = None,
    gauntlet: Annotated[
        list[str] | None, typer.Option(metavar="BOT", help="Play only this bot against the rest.")
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="What to call the tournament.")] = None,
    private: Annotated[
        bool, typer.Option("--private", help="As an admin of a hosted arena, keep it to yourself.")
    ] = False,
    workers: WorkersOption = None,
    runner: RunnerOption = None,
    cluster: ClusterOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print its size and how long it could take.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """Play a tournament and print its ratings. Options replace the keys of a file."""
    files = [word for word in bots if word.lower().endswith(".toml") and word.rpartition("/")[2] != "bot.toml"]
    if files and len(bots) > 1:
        raise BadInput(f"give either one tournament file or bots, not both; list the bots in {files[0]}")
    file = files[0] if files else None
    settings = {
        "bots": None if file else bots,
        "variants": variant or None,
        "players": players or None,
        "deals": deals,
        "tables": tables,
        "seed": seed,
        "gauntlet": gauntlet or None,
        "name": name,
        "private": private or None,
        "workers": workers,
        "runner": runner,
    }
    with connect(context, plays=not dry_run, workers=workers or _workers_in(file), cluster=cluster) as session:
        if dry_run:
            _show_estimate(session.client.estimate(file, **settings), format)
        else:
            _see_through(session, session.client.run(file, **settings), format)


def _workers_in(file: str | None) -> int | None:
    """An arena started for this command is sized before it reads the file, which it then checks in full."""
    from pathlib import Path

    from crazy8_sdk.client.files import read_toml

    workers = read_toml(Path(file)).get("workers") if file else None
    return workers if isinstance(workers, int) and 0 < workers <= 1024 else None


@commands.command()
def resume(
    context: typer.Context,
    id: IdArgument = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Finish an interrupted or paused tournament, or follow a running one."""
    with connect(context, plays=True, workers=workers, cluster=cluster) as session:
        _see_through(session, session.client.resume(id), format)


@commands.command()
def cancel(context: typer.Context, id: IdArgument = None) -> None:
    """End a tournament for good. The games already played are kept."""
    with connect(context, writes=True) as session:
        info = session.client.tournament(id).cancel().info
        say(f"{info.id} is cancelled, with {info.games_played:,} of {info.games:,} games played.")


@commands.command("tournaments")
def list_tournaments(
    context: typer.Context,
    ladder: Annotated[bool, typer.Option("--ladder", help="List the ladder's rounds instead.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """List tournaments, newest first."""
    from crazy8_arena.cli.output import Column, show

    columns = [
        Column("ID", lambda row: row.id),
        Column("Name", lambda row: row.name),
        Column("Status", lambda row: row.status),
        Column(
            "Games",
            lambda row: f"{row.games_played:,}" + (f" of {row.games:,}" if row.games_played < row.games else ""),
            right=True,
        ),
        Column("Bots", lambda row: len(row.bots), right=True, spare=True),
        Column("Faults", lambda row: f"{row.faults:,}", right=True, spare=True),
        Column("Started (UTC)", lambda row: row.created[:16].replace("T", " "), spare=True),
        Column("Owner", lambda row: row.owner + (" (private)" if row.kind == "private" else ""), spare=True),
    ]
    with connect(context) as session:
        found = session.client.tournaments(ladder)
    show(found, columns, format)
    for info in found:
        if info.status == "paused":
            say(f"{info.id} is paused: {info.reason}")


def _see_through(session: Session, tournament: Tournament, format: Format) -> None:
    from crazy8_arena.cli.comparison import see_comparison_through
    from crazy8_arena.cli.progress import follow
    from crazy8_arena.cli.tables import show_ratings, show_summary

    if tournament.info.comparison:
        see_comparison_through(session, tournament, format)
        return
    follow(tournament, session.embedded)
    show_ratings(tournament, format)
    swept = any(":" in variant for variant in tournament.info.variants)
    if swept and format in (Format.TABLE, Format.MARKDOWN):
        print()
        show_summary(tournament.summary(), format)


def _show_estimate(estimate: Estimate, format: Format) -> None:
    from crazy8_arena.cli.output import show_one

    lines = {
        "Games": f"{estimate.games:,}",
        "Matches": f"{estimate.matches:,}",
        "Tables": f"{estimate.tables:,}",
        "Workers": estimate.workers,
        "Time": f"about {duration(estimate.fastest_seconds)} with quick bots; "
        f"{duration(estimate.slowest_seconds)} if they use their whole clock",
    }
    show_one(estimate, lines, format)
