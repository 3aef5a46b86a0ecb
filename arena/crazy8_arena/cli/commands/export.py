"""`arena export`."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Any

import typer

from crazy8_arena.cli.options import IdArgument
from crazy8_arena.cli.session import connect
from crazy8_arena.records.story import require_known_format
from crazy8_arena.text import write_csv

_PER_GAME = ("game", "tournament", "variant", "players", "deal", "moves")
_PER_SEAT = ("seat", "bot", "version", "owner", "place", "points", "fault")


class ExportFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


def export(
    context: typer.Context,
    id: IdArgument = None,
    format: Annotated[
        ExportFormat,
        typer.Option(case_sensitive=False, help="jsonl: a line per game, with every move. csv: a row per seat."),
    ] = ExportFormat.JSONL,
) -> None:
    with connect(context) as session:
        tournament = session.client.tournament(id)
        if format is ExportFormat.JSONL:
            sys.stdout.buffer.writelines(tournament.export())
            return
        rows = (row for game in tournament.records() for row in _seat_rows(game))
        if first := next(rows, None):  # before the header, so that a refusal prints nothing
            write_csv(sys.stdout, _PER_GAME + _PER_SEAT, itertools.chain([first], rows))


def _seat_rows(game: dict[str, Any]) -> Iterator[tuple[object, ...]]:
    require_known_format(game)
    faults = {fault["seat"]: fault["kind"] for fault in game["faults"]}
    shared = [game[field] for field in _PER_GAME]
    for seat, own in enumerate(zip(game["seats"], game["versions"], game["owners"], game["places"], strict=True)):
        yield *shared, seat, *own, sum(played["points"][seat] for played in game["rounds"]), faults.get(seat)
