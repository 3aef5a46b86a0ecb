"""Printing: advice on stderr, and results in each of the four formats."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from enum import StrEnum
from typing import Any

from crazy8_arena.text import markdown_cell, printable, write_csv
from crazy8_sdk.client.convert import plain
from crazy8_sdk.client.results import Rows


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


@dataclass(frozen=True)
class Column:
    """How people see one thing about a row. JSON and CSV carry every field instead."""

    title: str
    text: Callable[[Any], object]
    right: bool = False
    spare: bool = False
    """Dropped when the terminal is too narrow."""


def say(message: str) -> None:
    """Progress and advice go to stderr, so that stdout holds only the result."""
    print(printable(message, lines=True), file=sys.stderr, flush=True)


def show(rows: Rows[Any], columns: Sequence[Column], format: Format, title: str | None = None) -> None:
    if format is Format.JSON:
        show_json(rows)
    elif format is Format.CSV:
        show_csv(rows.columns, (vars(row).values() for row in rows))
    else:
        show_table(rows, columns, format, title)


def show_one(result: Any, lines: Mapping[str, object], format: Format) -> None:
    """A single result. `lines` are what people see of it."""
    if format is Format.JSON:
        show_json(result)
    elif format is Format.CSV:
        show_csv(list(vars(result)), [vars(result).values()])
    elif format is Format.MARKDOWN:
        show_table(list(lines.items()), [Column("", lambda item: item[0]), Column("", lambda item: item[1])], format)
    else:
        width = max(map(len, lines))
        for name, value in lines.items():
            print(f"{name:{width}}  {printable(str(value))}")


def show_json(value: Any) -> None:
    print(json.dumps(plain(value), indent=2))


def show_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    write_csv(sys.stdout, header, (map(_flat, row) for row in rows))


def _flat(value: object) -> object:
    if isinstance(value, Mapping) or is_dataclass(value):
        return json.dumps(plain(value))
    if isinstance(value, tuple | list):
        simple = all(isinstance(item, str | int | float) for item in value)
        return "; ".join(map(str, value)) if simple else json.dumps(plain(value))
    return value


def show_table(rows: Sequence[Any], columns: Sequence[Column], format: Format, title: str | None = None) -> None:
    cells = [[column.title, *(str(column.text(row)) for row in rows)] for column in columns]
    if format is Format.MARKDOWN:
        head, *body = ([markdown_cell(cell) for cell in line] for line in zip(*cells, strict=True))
        if title:
            print(f"**{markdown_cell(title)}**\n")
        for line in (head, ["--:" if column.right else "---" for column in columns], *body):
            print(f"| {' | '.join(line)} |")
    else:
        _show_aligned(columns, [[printable(cell) for cell in column] for column in cells], title)


def _show_aligned(columns: Sequence[Column], cells: list[list[str]], title: str | None) -> None:
    """Nothing is ever cut short or wrapped, so ids can be copied and lines can be searched."""
    from rich.cells import cell_len  # here, so that JSON and CSV do not wait for rich to load
    from rich.console import Console

    console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
    shown = [(column, texts, max(map(cell_len, texts))) for column, texts in zip(columns, cells, strict=True)]
    for spare in [entry for entry in reversed(shown) if entry[0].spare]:
        if console.is_terminal and sum(width + 2 for _, _, width in shown) - 2 > console.width:
            shown.remove(spare)

    def line(index: int) -> str:
        gaps = [(column.right, texts[index], " " * (width - cell_len(texts[index]))) for column, texts, width in shown]
        return "  ".join(gap + text if right else text + gap for right, text, gap in gaps).rstrip()

    if title:
        console.print(printable(title), style="bold")
    console.print(line(0), style="bold")
    console.print("  ".join("─" * width for _, _, width in shown), style="dim")
    for index in range(1, len(cells[0])):
        print(line(index))
