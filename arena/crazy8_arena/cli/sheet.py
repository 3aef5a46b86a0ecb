"""The header and rows of a CSV file, whatever its delimiter, and whatever stands above the table."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from crazy8_arena.errors import BadInput
from crazy8_arena.names import key

ADDRESS = re.compile(r"[^\s@]+@[^\s@]+")
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30
_PADDING = " \t\n\xa0\u200b\ufeff"
# Headings that are also ordinary values, as in a column of roles.
_ALSO_VALUES = {"student", "students", "user", "users", "entrant", "email", "mail", "first", "last", "id"}


class Row(NamedTuple):
    line: int
    cells: list[str]
    source: str
    """Its lines as they were written."""
    after_gap: bool

    @property
    def headings(self) -> list[str]:
        return [heading(cell) for cell in self.cells]

    @property
    def has_line_breaks(self) -> bool:
        return "\n" in self.source.removesuffix("\n")

    @property
    def values(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Sheet(NamedTuple):
    title: list[Row]
    header: Row | None
    rows: list[Row]


def heading(cell: str) -> str:
    """What headings are compared by."""
    return re.sub(r"[\s_,.-]", "", key(cell))


def read_sheet(text: str, known: Set[str]) -> Sheet:
    """The header is a row near the top that has one of the `known` headings."""
    text = re.sub(r'\A"?sep=."?$', "", text, flags=re.IGNORECASE | re.MULTILINE)
    readings = {delimiter: _rows(text, delimiter) for delimiter in _DELIMITERS}
    headers = [(found, delimiter) for delimiter, rows in readings.items() if (found := _header(rows, known))]
    header = None
    if headers:
        header, delimiter = min(headers, key=lambda h: (len(h[0].values) == 1, h[0].line, -len(h[0].cells)))
        # In a single column, the comma of "Lee, Ann" separates nothing.
        delimiter = delimiter if len(header.cells) > 1 else "\t"
    else:
        delimiter = max(readings, key=lambda delimiter: sum(len(row.values) for row in readings[delimiter]))
    rows = readings[delimiter]
    for row in rows:
        _check_quotes(row, delimiter, header or row)
    if header is None:
        return Sheet([], None, rows)
    repeated = header.values
    below = [row for row in rows if row.line > header.line and row.values != repeated]
    return Sheet([row for row in rows if row.line < header.line], header, below)


def _rows(text: str, delimiter: str) -> list[Row]:
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows: list[Row] = []
    done, gap = 0, False
    try:
        for written in reader:
            cells = [cell.strip(_PADDING) for cell in written]
            if any(cells) or reader.line_num > done + 1:
                rows.append(Row(done + 1, cells, "".join(lines[done : reader.line_num]), gap))
            done, gap = reader.line_num, not any(cells)
    except csv.Error:
        limit = f"{csv.field_size_limit():,} characters"
        raise BadInput(f"line {done + 1} has a quote that is not closed, or a cell past the limit of {limit}") from None
    return rows


def _header(rows: Sequence[Row], known: Set[str]) -> Row | None:
    header = None
    for at, row in enumerate(rows[:_HEADER_WITHIN]):
        if known.isdisjoint(row.headings) or any(map(ADDRESS.fullmatch, row.cells)):
            continue
        if header is None or _was_title(header, row, rows[:at], known):
            header = row
    return header


def _was_title(first: Row, later: Row, above: Sequence[Row], known: Set[str]) -> bool:
    """Whether `first` only looked like the header, as "Students,2" does above "Name,Email"."""
    found = known & set(later.headings)
    if later.values == first.values:
        return False
    if len(first.values) == 1:
        return len(later.values) > 1 or (above[-1] is first and (later.after_gap or bool(found - _ALSO_VALUES)))
    if len(known & set(first.headings)) > 1:
        return False
    if len(first.values) == 2 and first.values[1].isdecimal():
        return True
    sure = bool(found - _ALSO_VALUES) or later.headings[0] in found
    clearer = later.after_gap or len(later.values) > len(first.values) or len(found) > 1
    return above[-1] is first and sure and clearer  # rows between the two could be people


def _check_quotes(row: Row, delimiter: str, header: Row) -> None:
    """A stray quote swallows the cells and lines after it. A real cell may hold line breaks, but not rows."""
    if '"' not in row.source:
        return
    _, *further = row.source.removesuffix("\n").split("\n")
    unpadded = re.sub(r'" +', '"', row.source)
    try:
        list(csv.reader([unpadded], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        stray = bool(further) or len(row.cells) < len(header.cells) or unpadded.count('"') % 2 == 1
    else:
        gaps = (len(header.cells) if row.line < header.line else min(len(header.cells), len(row.cells))) - 1
        holds_a_row = any(line.count(delimiter) >= gaps for line in further) and (
            row.source.count(delimiter) - (len(row.cells) - 1) >= gaps
        )
        stray = holds_a_row and (gaps > 0 or row.line >= header.line)
    if stray:
        reach = f", which would join lines {row.line} to {row.line + len(further)} into one row" if further else ""
        raise BadInput(f'line {row.line} has a stray quote ("){reach}; remove it, or close it on that line')
