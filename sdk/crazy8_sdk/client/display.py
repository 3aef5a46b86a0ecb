"""Lists of results as a notebook shows them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any

from crazy8_sdk.markup import Markup, faint, output, table, tag

_MOST_ROWS, _MOST_RATINGS, _LONGEST_CELL = 30, 200, 200
_DASH = "\N{EN DASH}"


def rows_html(rows: Sequence[Any], columns: Sequence[str]) -> str:
    shown = [[getattr(row, column) for column in columns] for row in rows[:_MOST_ROWS]]
    right = [any(type(values[at]) in (int, float) for values in shown) for at in range(len(columns))]
    cells = ([_shortened(_text(value)) for value in values] for values in shown)
    return output(table(columns, cells, right), _rest(rows, _MOST_ROWS))


def _text(value: object) -> str:
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        return " ".join(f"{name}={_text(its)}" for name, its in value.items() if its is not None)
    if isinstance(value, tuple):
        return ", ".join(map(_text, value))
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else str(value)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + " ..."


def _rest(rows: Sequence[object], most: int) -> str:
    return faint(f"The first {most} of {len(rows):,}; .to_pandas() has them all.") if rows[most:] else ""


def ratings_html(ratings: Sequence[Any]) -> str:
    """With the columns of `arena ratings`."""
    shown = ratings[:_MOST_RATINGS]
    versions = Counter(row.bot for row in ratings)
    scaled = [row for row in shown if row.mu_low is not None and row.mu_high is not None and not row.provisional]
    axis = min((row.mu_low for row in scaled), default=0), max((row.mu_high for row in scaled), default=0)
    hosted = any(row.owner not in ("local", "arena") for row in shown)

    def cells(row: Any) -> list[object]:
        version = f"@{row.version}" if row.version > 1 or versions[row.bot] > 1 else ""
        name = row.bot + version + "*" * row.provisional + " (disqualified)" * row.disqualified
        rank, mu, wins = (row.rank, f"{row.mu:.2f}", f"{row.win_rate:.1%}") if row.games else ("", "", "")
        return [
            *(rank, _span(row.rank_low, row.rank_high, "d"), tag("b", name), *[row.owner] * hosted),
            *(mu, _span(row.mu_low, row.mu_high, ".2f"), _bar(row, *axis) if row in scaled else ""),
            *(wins, _span(row.win_rate_low, row.win_rate_high, ".1%"), f"{row.games:,}", f"{row.faults:,}"),
        ]

    headings = ["Rank", "95%", "Bot", *["Owner"] * hosted, "mu", "95%", "", "Wins", "95%", "Games", "Faults"]
    right = [heading in ("Rank", "mu", "Wins", "Games", "Faults") for heading in headings]
    provisional = "* provisional: too few games to be ranked with the others. " * any(row.provisional for row in shown)
    return output(table(headings, map(cells, shown), right), faint(provisional), _rest(ratings, _MOST_RATINGS))


def _span(low: float | None, high: float | None, style: str) -> str:
    if low is None or high is None:
        return ""
    return faint(f"{low:{style}}" if low == high else f"{low:{style}}{_DASH}{high:{style}}")


def _bar(row: Any, left: float, right: float) -> Markup:
    """The interval of mu, on an axis that all rows share."""
    low, middle, high = (100 * (value - left) / (right - left or 1) for value in (row.mu_low, row.mu, row.mu_high))
    ink = "position:absolute;background-color:#3b82c4"
    line = tag("div", style=f"{ink};top:4px;height:2px;left:{low:.1f}%;width:{high - low:.1f}%")
    dot = tag("div", style=f"{ink};top:1px;height:8px;width:8px;margin-left:-4px;border-radius:4px;left:{middle:.1f}%")
    return tag("div", line, dot, style="position:relative;width:160px;height:10px")
