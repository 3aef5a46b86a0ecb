"""HTML for notebooks. Styles are inline and follow the text's colour, so that they suit any theme and need no trust."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence

# Control characters, and those that reverse the text after them
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Markup(str):
    """HTML that was made here. Every other string is somebody's text, and is escaped."""

    __slots__ = ()


def joined(*parts: object) -> Markup:
    return Markup("".join(part if isinstance(part, Markup) else _escaped(str(part)) for part in parts))


def _escaped(text: str) -> str:
    return html.escape(_UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text))


def tag(name: str, *parts: object, style: str = "") -> Markup:
    styled = f' style="{html.escape(style)}"' if style else ""
    return Markup(f"<{name}{styled}>{joined(*parts)}</{name}>")


def faint(*parts: object) -> Markup:
    return tag("span", *parts, style="opacity:.7")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], right: Sequence[bool]) -> Markup:
    def line(cell: str, values: Sequence[object]) -> Markup:
        styles = (f"text-align:{'right' if at_right else 'left'};padding:.25em .6em" for at_right in right)
        return tag("tr", *(tag(cell, value, style=style) for value, style in zip(values, styles, strict=True)))

    body = tag("tbody", *(line("td", row) for row in rows))
    return tag("table", tag("thead", line("th", headings)), body, style="border-collapse:collapse;margin:.4em 0")


def output(*parts: object) -> str:
    """The classes keep MathJax from reading a user's $ as the start of a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{joined(*parts)}</div>'
