"""Keeping users' text as text, in terminals, spreadsheets and Markdown."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from datetime import datetime
from typing import TextIO

HOURS = 2 * 3600
"""The seconds from which `duration` speaks of hours."""
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# Python calls these unprintable, but ordinary writing and emoji need them: wide spaces and the two joiners.
_HARMLESS = "\u00a0\u2009\u202f\u3000\u200c\u200d"


def printable(text: str, lines: bool = False) -> str:
    """Control characters are spelled out, so that nothing can move the cursor or retitle the window."""
    if text.isprintable():
        return text
    kept = _HARMLESS + ("\n\t" if lines else "")
    text = text.replace("\r\n", "\n")
    return "".join(c if c.isprintable() or c in kept else c.encode("unicode_escape").decode() for c in text)


def write_csv(stream: TextIO, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_csv_cell, header))
    writer.writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(value: object) -> object:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    return ("'" if value.lstrip(" ").startswith(_FORMULA_STARTS) else "") + printable(value)


def markdown_cell(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~])", r"\\\1", printable(text))


def shortened(text: str, longest: int) -> str:
    """Cut between words and marked as cut, since half a number reads as another number."""
    if len(text) <= longest:
        return text
    return (text[: longest + 1].rpartition(" ")[0] or text[:longest]) + " ..."


def with_local_times(text: str) -> str:
    """Each of the arena's times, which are in UTC, followed by the same time on this machine's clock."""

    def both(stamp: re.Match[str]) -> str:
        try:
            local = datetime.fromisoformat(stamp[0]).astimezone()
        except (ValueError, OverflowError, OSError):  # near the calendar's ends
            return stamp[0]
        return f"{stamp[0]} ({local:%Y-%m-%d %H:%M:%S %Z} here)" if local.utcoffset() else stamp[0]

    return re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", both, text)


def counted(number: int, noun: str) -> str:
    plural = "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return counted(max(1, round(seconds)), "second")


def milliseconds(ms: float) -> str:
    return f"{ms:,.0f} ms" if ms >= 9.95 else f"{ms:.2g} ms"
