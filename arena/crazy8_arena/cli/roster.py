"""User names from a class list, as spreadsheets and learning platforms save it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from crazy8_arena.cli.render.output import say
from crazy8_arena.errors import BadInput
from crazy8_arena.names import key, plain_name
from crazy8_sdk.client.files import read_text
from crazy8_sdk.suggest import unknown

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30
_FIRST = ("firstname", "first", "givenname", "forename")
_LAST = ("lastname", "last", "surname", "familyname")
# Best first. Each choice is the headings of the columns that together make a name.
_CHOICES = (
    [("user", "users", "username", "login", "loginid", "sisloginid", "handle")],
    [("name", "names", "fullname", "student", "students", "studentname", "entrant", "entrants")],
    [_FIRST, _LAST],
    [("email", "emails", "emailaddress", "mail")],
    [("id", "studentid", "userid", "idnumber", "identifier")],
)
_KNOWN = {heading for choice in _CHOICES for headings in choice for heading in headings}
# The first cells of rows that gradebooks add.
_NOBODY = ("pointspossible", "studenttest", "teststudent", "total", "totals", "average", "overallaverage", "```")
_ROUNDED = re.compile(r"\d[.,]?\d*E\+\d+", re.IGNORECASE)


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def headings(self) -> list[str]:
        return [_heading(cell) for cell in self.cells]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_roster(path: Path, column: str | None = None) -> list[str]:
    """Without `column`, the headings decide, and the choice is announced."""
    text = read_text(path)
    try:
        if text.startswith("PK\x03\x04") or "\0" in text:
            raise BadInput("this is not a text file; save the sheet as CSV")
        header, rows = _table(text, {_heading(column)} if column else _KNOWN)
        columns = _columns(header, rows, column)
        users = _users(header, rows, columns)
    except (BadInput, csv.Error) as problem:
        raise BadInput(f"{path}: {problem}") from None
    if header is None:
        say(f"{path} has no known heading, so {users[0]} counts as a user. If that is a heading, give it as --column.")
    elif not column and header.filled > len(columns):
        say(f"User names come from {' and '.join(header.cells[at] for at in columns)}; --column chooses another.")
    return users


def _heading(cell: str) -> str:
    return re.sub(r"[\s_,.-]", "", key(cell))


def _rows(text: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = (_Row(reader.line_num, [cell.strip(" \t\n\xa0\u200b\ufeff") for cell in cells]) for cells in reader)
    return [row for row in rows if row.filled]


def _table(text: str, wanted: set[str]) -> tuple[_Row | None, list[_Row]]:
    """The header, which may lie under a title, and the rows below it."""
    text = re.sub(r'\A"?sep=."?$', "", text, flags=re.IGNORECASE | re.MULTILINE)
    readings = {delimiter: _rows(text, delimiter) for delimiter in _DELIMITERS}
    headers = [
        (row, delimiter)
        for delimiter, rows in readings.items()
        for row in rows[:_HEADER_WITHIN]
        if wanted.intersection(row.headings)
    ]
    if not headers:
        return None, max(readings.values(), key=lambda rows: sum(row.filled for row in rows))
    header, delimiter = min(headers, key=lambda found: (found[0].filled == 1, found[0].line, -len(found[0].cells)))
    # In a single column, the comma of "Lee, Ann" separates nothing.
    rows = readings[delimiter if len(header.cells) > 1 else "\t"]
    return header, [row for row in rows if row.line > header.line and row.cells != header.cells]


def _columns(header: _Row | None, rows: Sequence[_Row], column: str | None) -> list[int]:
    if header is None:
        widest = max(rows[:_HEADER_WITHIN], key=lambda row: row.filled, default=_Row(0, []))
        if column:
            raise BadInput(unknown("column", column, filter(None, widest.cells)))
        used = {at for row in rows for at, cell in enumerate(row.cells) if cell}
        if len(used) <= 1:
            return list(used)
        raise _unclear(widest)
    for choice in [[(_heading(column),)]] if column else _CHOICES:
        found = [[at for at, heading in enumerate(header.headings) if heading in headings] for headings in choice]
        if any(len(alike) > 1 for alike in found):
            raise _unclear(header)
        columns = [alike[0] for alike in found if alike]
        if len(columns) == len(choice) and (column or any(_name(row, columns) for row in rows)):
            return columns
    if header.filled > 1 and rows:
        raise _unclear(header)
    return [at for at, cell in enumerate(header.cells) if cell]


def _unclear(row: _Row) -> BadInput:
    shown = ", ".join(repr(cell[:40]) for cell in row.cells[:20] if cell)
    return BadInput(
        f"cannot tell which column holds the users (line {row.line} has {shown}); "
        "give its heading with --column, or head it 'user'"
    )


def _name(row: _Row, columns: Sequence[int]) -> str:
    return " ".join(row.cells[at] for at in columns if at < len(row.cells)).strip()


def _users(header: _Row | None, rows: Sequence[_Row], columns: Sequence[int]) -> list[str]:
    seen: dict[str, tuple[str, int]] = {}
    for row in rows:
        if row.headings[0] in _NOBODY:
            say(f"Line {row.line} ({row.cells[0]}) is left out, since it does not look like a person.")
            continue
        if header and any(row.cells[len(header.cells) :]):
            raise BadInput(f"line {row.line} has more cells than the heading; put quotes round any that holds a comma")
        if not _name(row, columns):
            raise BadInput(f"line {row.line} has no user name; fill it in, delete the line, or use another --column")
        name = plain_name(f"the name on line {row.line}", _name(row, columns))
        if _ROUNDED.fullmatch(name):
            raise BadInput(f"line {row.line} has {name}, a number that a spreadsheet rounded; save that column as text")
        if key(name) in seen:
            raise BadInput(
                f"lines {seen[key(name)][1]} and {row.line} both name {name}, and would share their bots; "
                "change one, or use another --column"
            )
        seen[key(name)] = name, row.line
    if not seen:
        raise BadInput("it lists nobody")
    return [name for name, _ in seen.values()]
