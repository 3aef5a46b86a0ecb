"""`arena grades`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.options import ColumnOption, EncodingOption, FormatOption, IdArgument
from crazy8_arena.cli.render.output import Column, Format, say
from crazy8_arena.cli.render.people import bot_label, minute, person_columns, show_people
from crazy8_arena.cli.roster import read_roster
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import BadInput
from crazy8_arena.text import counted
from crazy8_sdk.client.results import Grade

_COLUMNS = [
    Column("Status", lambda row: row.status.replace("_", " ")),
    Column("Bot", bot_label),
    Column("Rank", lambda row: row.rank or "", right=True),
    Column("95%", lambda row: f"{row.rank_low} to {row.rank_high}" if row.rank_low else ""),
    Column("Margin", lambda row: "" if row.margin is None else f"{row.margin:+.2f}", right=True),
    Column("95%", lambda row: "" if row.margin_low is None else f"{row.margin_low:+.2f} to {row.margin_high:+.2f}"),
    Column("Verdict", lambda row: "disqualified" if row.disqualified else row.verdict or ""),
    Column("Faults", lambda row: "" if row.faults is None else f"{row.faults:,}", right=True),
    Column("Submitted (UTC)", lambda row: minute(row.submitted), spare=True),
    Column("Note", lambda row: row.note or ""),
]


def grades(
    context: typer.Context,
    baseline: Annotated[str, typer.Option(metavar="BOT", help="The bot to beat. It must have played.")],
    id: IdArgument = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Whom to grade, and their columns. Default: as kept.")
    ] = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    if (column or encoding) and not roster:
        raise BadInput("--column and --encoding describe a roster; give it with --roster")
    details = read_roster(roster, column, encoding).details() if roster else None
    with connect(context) as session:
        info = session.client.tournament(id).info
        rows = session.client.admin.grades(info.id, baseline=baseline, roster=details)
    title = f"{info.id} {info.name}: margins over {baseline}, in mu"
    show_people(rows, [*person_columns(rows), *_COLUMNS], format, title)
    if undecided := [row for row in rows if row.verdict == "undecided"]:
        say(_how_to_settle(undecided, info.deals))


def _how_to_settle(undecided: Sequence[Grade], deals: int) -> str:
    needs = {row.team or row.user: row.more_deals for row in undecided}
    known = sorted(more for more in needs.values() if more)
    lines = [f"Undecided: {counted(len(needs), 'bot')}. One that is just as strong as the baseline stays so."]
    if known:
        lines.append("If the margins hold, a new tournament would probably settle:")
    for more in sorted({known[(len(known) - 1) // 2], known[-1]} if known else ()):
        settled = sum(each <= more for each in known)
        lines.append(f"  {settled} of them with {more:,} more deals (deals = {deals + more:,})")
    if level := [owner for owner, more in needs.items() if not more]:
        lines.append(f"Too level with the baseline for any number of deals: {', '.join(level)}.")
    return "\n".join(lines)
