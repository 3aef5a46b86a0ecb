"""The people of a class list, as spreadsheets and learning platforms save it."""

from __future__ import annotations

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from crazy8_arena.cli.render.output import say
from crazy8_arena.cli.sheet import ADDRESS, Row, heading, read_sheet
from crazy8_arena.errors import BadInput
from crazy8_arena.names import key, plain_name
from crazy8_arena.text import counted
from crazy8_sdk.client.files import decode, read_bytes
from crazy8_sdk.suggest import unknown

_FIRST = ("firstname", "first", "givenname", "forename")
_LAST = ("lastname", "last", "surname", "familyname")
# Best first. Each choice is the headings of the columns that together make a name.
_CHOICES = (
    [("user", "users", "username", "login", "loginid", "sisloginid", "handle")],
    [("name", "names", "fullname", "student", "students", "studentname", "entrant", "entrants")],
    [_FIRST, _LAST],
    [("email", "emails", "emailaddress", "mail")],
    [("id", "studentid", "userid", "idnumber", "identifier")],
    [("sid", "orgdefinedid")],
)
_KNOWN = {name for choice in _CHOICES for headings in choice for name in headings}
# The first cells of rows that gradebooks add.
_NOBODY = {"pointspossible", "studenttest", "teststudent", "```"}
_NOBODY |= {"total", "totals", "average", "overallaverage", "mean", "median"}
_FOOTER = re.compile(
    r"(generated|exported|printed|downloaded|created|(last )?updated)(:| (on|at|by|from|\d))"
    r"|(grand total|class average|end of (list|report))\b|(total|count|source|notes?)( [\w ]+)?:|total \w+$"
    r"|page \d|\(?\d+ (students?|participants?|people|users?|rows?|records?)\b|[-=_*]{3,}$|.*:$",
    re.IGNORECASE,
)
_ROUNDED = re.compile(r"\d[.,]?\d*E\+\d+", re.IGNORECASE)
_STAFF = ("instructor", "teacher", "ta", "teachingassistant", "reader", "grader")
# As `heading` writes them.
_NO_TEAM = ("", "?", "\u2013", "\u2014", "n/a", "#n/a", "none", "tbd", "noteam", "nogroup", "notinagroup", "unassigned")
_AS_TEXT = re.compile(r'\A="(.*)"\Z')  # which keeps Excel from dropping leading zeros
_MOST_NAMED = 10


class Person(NamedTuple):
    user: str
    line: int
    cells: list[str]
    """Their whole row: one cell for each of the roster's headings."""


class Roster(NamedTuple):
    header: list[str]
    """As written. A heading may be blank or repeated, and a file with no header has only blank ones."""
    people: list[Person]

    def details(self) -> dict[str, dict[str, str]]:
        """By user: their row, by heading. Blank and repeated headings are numbered; an empty blank column goes."""
        columns: dict[str, int] = {}
        for at, written in enumerate(self.header):
            if written or any(person.cells[at] not in ("", person.user) for person in self.people):
                name = written or f"column {at + 1}"
                while name in columns:
                    name = f"{name} ({at + 1})"
                columns[name] = at
        return {person.user: {name: person.cells[at] for name, at in columns.items()} for person in self.people}

    def teams(self, wanted: str) -> dict[str, str]:
        """By user, from the column with this heading. Taking "none" for a team would let strangers share bots."""
        found = [at for at, written in enumerate(self.header) if written and heading(written) == heading(wanted)]
        if not found:
            raise BadInput(f"the roster: {unknown('column', wanted, filter(None, self.header))}")
        if found[1:]:
            raise BadInput(f"the roster has {len(found)} columns headed {wanted}; rename all but one")
        cells = {person.user: person.cells[found[0]] for person in self.people}
        teams = {user: cell for user, cell in cells.items() if heading(cell).removeprefix("#") not in _NO_TEAM}
        if sizes := Counter(map(key, teams.values())):
            alone = len(cells) - len(teams)
            say(f"{wanted} gives {counted(len(sizes), 'team')} of up to {max(sizes.values())}; {alone:,} work alone.")
        return teams


def read_roster(path: Path, column: str | None = None, encoding: str | None = None) -> Roster:
    """Without `column`, the headings decide. Every choice, and every line that is left out, is announced."""
    try:
        title, header, rows = read_sheet(_text(path, encoding), {heading(column)} if column else _KNOWN)
        if title:
            say(f"The table begins on line {header and header.line}; what is above it is taken as a title.")
        written = {row.line: row.cells for row in rows}
        rows = list(_without_additions(header, rows))
        columns = _columns(header, rows, column)
        _refuse_footer(rows)
        people = _people(header, rows, columns)
    except BadInput as problem:
        raise BadInput(f"{path}: {problem}") from None
    if header is None:
        first = people[0].user
        say(f"{path} has no known heading, so {first} counts as a user. If that is a heading, give it as --column.")
    elif not column and len(header.values) > len(columns):
        say(f"User names come from {' and '.join(header.cells[at] for at in columns)}; --column chooses another.")
    if header and header.has_line_breaks:
        say(f"The header runs on below line {header.line}. If a stray quote does that, it has swallowed people.")
    _announce_doubts(header, rows, people)
    width = len(people[0].cells)
    as_written = [person._replace(cells=_padded(written[person.line], width)) for person in people]
    return Roster(header.cells if header else [""] * width, as_written)


def _padded(cells: list[str], width: int) -> list[str]:
    return (cells + [""] * width)[:width]


def _text(path: Path, encoding: str | None) -> str:
    data = read_bytes(path)
    try:
        wanted = codecs.lookup(encoding or "utf-8").name.removesuffix("-sig")
    except LookupError:
        raise BadInput(f"unknown encoding {encoding!r}; write it like cp1250, mac-roman or shift-jis") from None
    text, used = decoded = decode(data, wanted)
    if text.startswith("PK\x03\x04"):
        raise BadInput("this is not a text file; save the sheet as CSV")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BadInput(f"line {line} holds a NUL character; save the sheet as CSV, or try --encoding utf-16-le")
    if used != wanted and not decoded.is_unicode:
        if encoding:
            raise BadInput(f"it is not written in {encoding}; give another --encoding, or save it as CSV UTF-8")
        say(
            f"{decoded.how_read(str(path))} "
            "If that is wrong, name its code page, such as --encoding cp1250, or save it as CSV UTF-8."
        )
    return text


def _without_additions(header: Row | None, rows: Sequence[Row]) -> Iterator[Row]:
    """The rows that are people, with the values that they would know."""
    headings = header.headings if header else []
    # Canvas may put a row of posting policies above its "Points Possible".
    canvas = next((row.line for row in rows[:2] if row.headings[0] == "pointspossible"), 0)
    brightspace = not {"orgdefinedid", "endoflineindicator"}.isdisjoint(headings)
    for row in rows:
        if (row.line < canvas and not row.cells[0]) or _is_nobody(row):
            say(f"Line {row.line} ({''.join(row.values[:1])[:80]}) is left out, since it does not look like a person.")
        elif brightspace:  # it puts a # before ids and user names
            yield row._replace(cells=[cell.removeprefix("#") for cell in row.cells])
        else:
            yield row


def _is_nobody(row: Row) -> bool:
    first, second = heading(row.cells[0]), heading("".join(row.cells[1:2]))
    if any(cell.endswith("_previewuser") for cell in row.cells) or "studenttest" in (first, first + second):
        return True  # what Blackboard and Canvas enrol when a teacher looks at the course as a student
    if not row.values or _FOOTER.match(row.values[0]) or (first in ("date", "points") and row.cells[1:3] == ["", ""]):
        return True  # Google Classroom has the last two under its header
    return heading(row.values[0]) in _NOBODY and not any("@" in cell for cell in row.cells)


def _refuse_footer(rows: Sequence[Row]) -> None:
    """Lone cells that are set apart below fuller rows, and that say nothing we know a footer by."""
    last_full = max((row.line for row in rows if len(row.values) > 1), default=0)
    for row in rows:
        if row.after_gap and row.line > last_full > 0:
            raise BadInput(
                f"line {row.line} ({row.values[0][:80]}) stands apart like a footer; "
                "delete it, or if it is a person, delete the empty line above it"
            )


def _columns(header: Row | None, rows: Sequence[Row], column: str | None) -> list[int]:
    if header is None:
        widest = max(rows[:30], key=lambda row: len(row.values), default=Row(0, [], "", False))
        if column:
            raise BadInput(unknown("column", column, widest.values))
        used = {at for row in rows for at, cell in enumerate(row.cells) if cell}
        if len(used) <= 1:
            return list(used)
        raise _unclear(widest)
    headings = header.headings
    if not column and {"identifier", "githubusername"} <= set(headings):
        return [headings.index("identifier")]  # GitHub Classroom's `name` is whatever a profile says, if anything
    for choice in [[(heading(column),)]] if column else _CHOICES:
        found = [[at for at, name in enumerate(headings) if name in names] for names in choice]
        if any(len(alike) > 1 for alike in found):
            raise _unclear(header)
        columns = [alike[0] for alike in found if alike]
        if len(columns) == len(choice) and (column or any(_name(row, columns) for row in rows)):
            return columns
    if len(header.values) > 1 and rows:
        raise _unclear(header)
    return [at for at, cell in enumerate(header.cells) if cell]


def _unclear(row: Row) -> BadInput:
    shown = ", ".join(repr(cell[:40]) for cell in row.values[:20])
    return BadInput(
        f"cannot tell which column holds the users (line {row.line} has {shown}); "
        "give its heading with --column, or head it 'user'"
    )


def _name(row: Row, columns: Sequence[int]) -> str:
    return " ".join(_AS_TEXT.sub(r"\1", row.cells[at]) for at in columns if at < len(row.cells)).strip()


def _people(header: Row | None, rows: Sequence[Row], columns: Sequence[int]) -> list[Person]:
    width = len(header.cells) if header else max(columns, default=0) + 1
    if len(rows) * width > 5_000_000:
        raise BadInput(f"it has {len(rows):,} rows of {width:,} cells; the limit is 5,000,000 cells")
    seen: dict[str, Person] = {}
    for row in rows:
        if any(row.cells[width:]):
            raise BadInput(f"line {row.line} has more cells than the heading; quote any that holds a comma or a tab")
        name = _user(row, columns)
        if key(name) in seen:
            raise BadInput(
                f"lines {seen[key(name)].line} and {row.line} both name {name}, and would share their bots; "
                "change one, or use another --column"
            )
        seen[key(name)] = Person(name, row.line, _padded(row.cells, width))
    if not seen:
        raise BadInput("it lists nobody")
    return list(seen.values())


def _user(row: Row, columns: Sequence[int]) -> str:
    if not _name(row, columns):
        raise BadInput(f"line {row.line} has no user name; fill it in, delete the line, or use another --column")
    name = plain_name(f"the name on line {row.line}", _name(row, columns))
    if name.count('"') % 2:
        raise BadInput(f'line {row.line} has a stray quote (") in the name {name}; remove it')
    if _ROUNDED.fullmatch(name):
        raise BadInput(f"line {row.line} has {name}, a number that a spreadsheet rounded; save that column as text")
    like_a_header = row.after_gap or len(_KNOWN.intersection(row.headings)) > 1
    if like_a_header and all(heading(_name(row, [at])) in _KNOWN for at in columns):
        raise BadInput(f"line {row.line} looks like the header of a second table; keep one table, and nothing else")
    return name


def _announce_doubts(header: Row | None, rows: Sequence[Row], people: Sequence[Person]) -> None:
    """These rows may be people, so they are kept."""
    headings = header.headings if header else []
    mostly_fuller = "githubusername" not in headings and 2 * sum(len(row.values) > 1 for row in rows) >= len(rows)
    roles = [at for at, name in enumerate(headings) if name in ("role", "roles")]
    set_apart = max((row.line for row in rows[1:] if row.after_gap), default=rows[-1].line + 1)
    addresses = Counter(at for row in rows for at, cell in enumerate(row.cells) if ADDRESS.fullmatch(cell))
    mostly_addresses = [at for at, count in addresses.items() if 2 * count > len(rows)]

    def whose(doubtful: Callable[[Row], bool]) -> list[Person]:
        return [person for row, person in zip(rows, people, strict=True) if doubtful(row)]

    doubts = {
        "only a name, as a label or footer would": whose(lambda row: len(row.values) == 1 and mostly_fuller),
        "an empty line above, as a label or footer would": whose(lambda row: row.line >= set_apart),
        "something else where the others have an email address": whose(
            lambda row: any(cell and "@" not in cell for at in mostly_addresses for cell in row.cells[at : at + 1])
        ),
        "a cell of several lines, in which a stray quote could hide people": whose(lambda row: row.has_line_breaks),
        "a role on the staff": [p for p in people if any(heading(p.cells[at]) in _STAFF for at in roles)],
        "a name that seems to have lost letters when it was saved": [
            p for p in people if {"?", "\ufffd"} & set(p.user)
        ],
    }
    for doubt, found in doubts.items():
        if found:
            named = ", ".join(f"{person.user} (line {person.line})" for person in found[:_MOST_NAMED])
            more = f" and {len(found) - _MOST_NAMED:,} more" if len(found) > _MOST_NAMED else ""
            say(f"Kept {counted(len(found), 'row')} with {doubt}: {named}{more}.")
