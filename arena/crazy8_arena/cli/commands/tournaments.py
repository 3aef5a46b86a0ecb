"""`arena tournaments` and `cancel`."""

from __future__ import annotations

from typing import Annotated

import typer

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.options import (
    FormatOption,
    IdArgument,
)
from crazy8_arena.cli.render.output import Column, Format, say, show
from crazy8_arena.cli.session import connect
from crazy8_arena.names import LADDER
from crazy8_sdk import ArenaError, Client
from crazy8_sdk.client.results import TournamentInfo


def tournaments(
    context: typer.Context,
    ladder: Annotated[bool, typer.Option("--ladder", help="List the ladder's rounds instead.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:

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
        whole_ladder = None if ladder else _ladder(session.client)
    if whole_ladder and format in (Format.TABLE, Format.MARKDOWN):  # programs expect only tournaments
        found.insert(0, whole_ladder)
    show(found, columns, format)
    if whole_ladder:
        say(f"The ladder's rounds are listed apart: {arena_command('tournaments', '--ladder')}")
    for info in found:
        if info.status == "paused" and info.id != LADDER:
            say(f"{info.id} is paused: {info.reason}")


def _ladder(client: Client) -> TournamentInfo | None:
    try:
        return client.tournament(LADDER).info
    except ArenaError as error:
        if error.code == "NOT_FOUND":
            return None
        raise


def cancel(context: typer.Context, id: IdArgument = None) -> None:
    with connect(context, writes=True) as session:
        info = session.client.tournament(id).cancel().info
        say(f"{info.id} is cancelled, with {info.games_played:,} of {info.games:,} games played.")
