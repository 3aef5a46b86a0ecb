"""Commands that read what was played."""

from __future__ import annotations

import csv
import sys
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Any

import typer

from crazy8_arena.cli.common import (
    LARGEST,
    BotArgument,
    Format,
    FormatOption,
    IdArgument,
    PlayersFilter,
    VariantFilter,
    connect,
    say,
)
from crazy8_arena.errors import BadInput
from crazy8_arena.text import counted, csv_cell, printable

commands = typer.Typer()

_GAMES_SHOWN = 50


class ExportFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


@commands.command()
def ratings(
    context: typer.Context,
    id: IdArgument = None,
    variant: VariantFilter = None,
    players: PlayersFilter = None,
    head_to_head: Annotated[bool, typer.Option("--head-to-head", help="Show each bot against each other bot.")] = False,
    by_variant: Annotated[bool, typer.Option("--by-variant", help="Show every variant and table size apart.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """Show the rating table, with 95% intervals."""
    from crazy8_arena.cli import tables

    if head_to_head and by_variant:
        raise BadInput("give --head-to-head or --by-variant, not both; --variant narrows either")
    view = tables.show_head_to_head if head_to_head else tables.show_by_variant if by_variant else tables.show_ratings
    with connect(context) as session:
        view(session.client.tournament(id), format, variant, players)


@commands.command()
def summary(context: typer.Context, id: IdArgument = None, format: FormatOption = Format.TABLE) -> None:
    """Show how each variant played: length, luck of the seat, blocked games, skill."""
    from crazy8_arena.cli.tables import show_summary

    with connect(context) as session:
        show_summary(session.client.tournament(id).summary(), format)


@commands.command()
def games(
    context: typer.Context,
    id: IdArgument = None,
    bot: Annotated[str | None, typer.Option(metavar="B", help="Only this bot's games.")] = None,
    faults: Annotated[bool, typer.Option("--faults", help="Only games with a fault.")] = False,
    result: Annotated[str | None, typer.Option(metavar="win|loss", help="Only those that --bot won, or lost.")] = None,
    variant: VariantFilter = None,
    players: PlayersFilter = None,
    deal: Annotated[int | None, typer.Option(metavar="N", min=0, max=LARGEST, help="Only this deal.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help=f"The most to list. Default: {_GAMES_SHOWN} in a table, else all."),
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """List games."""
    from crazy8_arena.cli.output import Column, show
    from crazy8_sdk.client.packing import local_name
    from crazy8_sdk.client.results import GameSummary

    def fault_text(game: GameSummary) -> str:
        causes = [(fault, (fault.detail or "").rpartition("\n")[2][:70]) for fault in game.faults]
        return "; ".join(
            f"{game.seats[f.seat]}: {f.kind} at move {f.move}" + (f" ({why})" if why else "") for f, why in causes
        )

    most = limit or (_GAMES_SHOWN if format is Format.TABLE else None)
    with connect(context) as session:
        found = session.client.tournament(id).games(
            bot=bot and local_name(bot),
            variant=variant,
            players=players,
            result=result and result.lower(),
            faults=faults,
            deal=deal,
            limit=most and most + 1,
        )
    more = most is not None and len(found) > most
    del found[most or len(found) :]
    columns = [
        Column("Game", lambda game: game.game),
        Column("Variant", lambda game: game.variant),
        Column("Deal", lambda game: game.deal, right=True),
        Column("Seats (place)", lambda g: ", ".join(f"{s} ({p})" for s, p in zip(g.seats, g.places, strict=True))),
        Column("Moves", lambda game: game.moves, right=True),
        Column("Faults", fault_text),
    ]
    show(found, columns, format)
    if more:
        say(f"These are the first {most}; see more with --limit.")


@commands.command()
def replay(
    context: typer.Context,
    game: Annotated[str, typer.Argument(metavar="GAME", help="As `arena games` lists it, like t3-g17.")],
    format: FormatOption = Format.TABLE,
) -> None:
    """Show a game move by move."""
    from crazy8_arena.cli.replay import show_replay

    with connect(context) as session:
        show_replay(session.client.game(game), format)


@commands.command()
def logs(
    context: typer.Context,
    bot: BotArgument,
    tournament: Annotated[
        str | None, typer.Option(metavar="ID", help="Default: the latest that the bot played in.")
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Show a bot's faults, with their tracebacks, and what it printed."""
    from crazy8_arena.cli.output import show_one

    with connect(context) as session:
        found = session.client.logs(bot, tournament)
    if format in (Format.JSON, Format.CSV):
        show_one(found, {}, format)
        return
    lines = [f"{found.bot}@{found.version} in {found.tournament}: {counted(found.fault_count, 'fault')}"]
    alike: dict[tuple[str, str], list[str]] = {}
    for fault in found.faults:
        same_cause = alike.setdefault((fault.kind, (fault.detail or "").rpartition("\n")[2]), [])
        same_cause.append(fault.game)
        if len(same_cause) == 1:
            lines += ["", f"== {fault.kind} in {fault.game}, move {fault.move}", fault.detail or ""]
    for (kind, cause), (_, *others) in alike.items():
        if others:
            lines += [
                "",
                f"== the same {kind} ({cause[:60]}) in {', '.join(others[:10])}{', ...' * (len(others) > 10)}",
            ]
    for match in found.matches:
        lines += ["", f"== output in {match.first_game} to {match.last_game} ({match.variant})", match.text.rstrip()]
    text = printable("\n".join(lines if found.matches else [*lines, "", "It printed nothing."]), lines=True)
    print("    " + text.replace("\n", "\n    ") if format is Format.MARKDOWN else text)


@commands.command()
def export(
    context: typer.Context,
    id: IdArgument = None,
    format: Annotated[
        ExportFormat,
        typer.Option(case_sensitive=False, help="jsonl: a line per game, with every move. csv: a row per seat."),
    ] = ExportFormat.JSONL,
) -> None:
    """Write every game to stdout."""
    with connect(context) as session:
        tournament = session.client.tournament(id)
        if format is ExportFormat.JSONL:
            sys.stdout.buffer.writelines(tournament.export())
        else:
            _export_csv(tournament.records())


def _export_csv(records: Iterable[dict[str, Any]]) -> None:
    per_game = ("game", "tournament", "variant", "players", "deal", "moves")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for number, game in enumerate(records):
        if number == 0:  # only now, so that a refusal prints nothing
            writer.writerow((*per_game, "seat", "bot", "version", "owner", "place", "points", "fault"))
        faults = {fault["seat"]: fault["kind"] for fault in game["faults"]}
        shared = [csv_cell(game[field]) for field in per_game]
        for seat, own in enumerate(zip(game["seats"], game["versions"], game["owners"], game["places"], strict=True)):
            points = sum(played["points"][seat] for played in game["rounds"])
            writer.writerow((*shared, seat, *map(csv_cell, own), points, faults.get(seat)))
