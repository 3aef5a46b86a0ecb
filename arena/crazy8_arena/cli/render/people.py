"""Rows about people, with their columns of the roster."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from crazy8_arena.cli.render.output import Column, Format, show, show_csv
from crazy8_arena.text import shortened
from crazy8_sdk.client.results import Rows

_LONGEST_CAUSE = 140
_LAST_IN_BRIGHTSPACE = "end-of-line indicator"


def minute(stamp: str | None) -> str:
    return (stamp or "")[:16].replace("T", " ")


def cause(problem: str) -> str:
    """In one line: a traceback's exception, or else how the problem begins."""
    raised = re.findall(r"^[\w.]*(?:Error|Exception)\b.*", problem, re.MULTILINE)
    return shortened(raised[-1] if raised else " ".join(problem.split()), _LONGEST_CAUSE)


def person_columns(rows: Sequence[Any]) -> list[Column]:
    team = [Column("Team", lambda row: row.team or "")] if any(row.team for row in rows) else []
    return [Column("User", lambda row: row.user), *team]


def bot_label(row: Any) -> str:
    return f"{row.bot}@{row.version}" if row.bot else ""


def show_people(rows: Rows[Any], columns: Sequence[Column], format: Format, title: str | None = None) -> None:
    if format is Format.CSV:
        own = [name for name in rows.columns if name != "details"]
        show_with_details(own, [vars(row) for row in rows], details_first=True)
    else:
        show(rows, columns, format, title)


def show_with_details(own: Sequence[str], rows: Sequence[Mapping[str, Any]], details_first: bool) -> None:
    """As CSV, with a column for each of the rows' `details`. No heading comes twice, and ours never change."""
    kept: dict[str, str] = {}
    for heading in dict.fromkeys(heading for row in rows for heading in row["details"]):
        # A gradebook knows its rows by its own headings, but a mail merge needs the user only once.
        twins = [name for name in own if name == heading or (name == "user" and not details_first)]
        if any(all(row["details"].get(heading) == (row[twin] or "") for row in rows) for twin in twins):
            continue
        name = heading
        while name in own or name in kept:
            name = f"roster {name}"
        kept[name] = heading

    names = [*kept, *own] if details_first else [*own, *kept]
    names.sort(key=lambda name: name.lower() == _LAST_IN_BRIGHTSPACE)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # any other could lose letters of a name
    lines = ([row["details"].get(kept[name], "") if name in kept else row[name] for name in names] for row in rows)
    show_csv(names, lines)
