"""The templates, and how they write numbers and times. Everything that they insert is escaped."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from hashlib import sha256
from pathlib import Path

import jinja2

from crazy8_arena.compare.wording import conclusion
from crazy8_arena.names import LOCAL_USER, SAMPLE_OWNER, is_pseudonym
from crazy8_arena.text import counted, milliseconds, printable, shortened
from crazy8_arena.tune.wording import finding
from crazy8_arena.web.pages import charts
from crazy8_arena.web.pages.links import query
from crazy8_arena.web.pages.source import Division, games_are_open
from crazy8_arena.web.pages.special_cards import special_cards
from crazy8_sdk.game import describe
from crazy8_sdk.game.scoring import wins

_HUES = 8
_FAULTS = {
    "error": "raised an error",
    "illegal": "made an illegal move",
    "timeout": "ran out of time",
    "crash": "crashed",
    "memory": "ran out of memory",
    "forfeit": "forfeited",
}


def content_policy(own: str) -> str:
    """Nothing inline and nothing from elsewhere. `own` names the site's own files."""
    kinds = "; ".join(f"{kind}-src {own}" for kind in ("script", "style", "img", "connect"))
    return f"default-src 'none'; {kinds}; form-action {own}; base-uri 'none'"


def fault_words(kind: str) -> str:
    return _FAULTS.get(kind, f"had a fault ({kind})")


def _span(low: float | None, high: float | None, style: str, scale: int = 1) -> str:
    if low is None or high is None:
        return ""
    ends = dict.fromkeys(f"{end * scale:{style}}" for end in (low, high))
    return "\N{EN DASH}".join(ends)


def _sizes(players: Sequence[int]) -> str:
    unbroken = len(players) > 2 and len(players) == max(players) - min(players) + 1
    return f"{min(players)} to {max(players)}" if unbroken else ", ".join(map(str, players))


def _when(stamp: str) -> str:
    time = datetime.fromisoformat(stamp)
    return f"{time.day} {time:%b %Y, %H:%M} UTC"


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1] / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        number="{:,}".format,
        percent="{:.1%}".format,
        mu="{:.2f}".format,
        counted=counted,
        milliseconds=milliseconds,
        shortened=shortened,
        conclusion=conclusion,
        finding=finding,
        when=_when,
        sizes=_sizes,
        fault_words=fault_words,
        output=lambda text: printable(text, lines=True),
        hue=lambda name: sha256(name.encode()).digest()[0] % _HUES,
        sentence=lambda text: text[:1].upper() + text[1:],
    )
    environment.tests.update(person=_is_person, open=games_are_open)
    environment.globals.update(
        span=_span,
        wins=wins,
        charts=charts,
        describe=describe,
        query=query,
        special_cards=special_cards,
        content_policy=content_policy,
        Division=Division,
    )
    return environment


def render(template: str, **context: object) -> str:
    return templates().get_template(f"{template}.html").render(context)


def _is_person(owner: str) -> bool:
    return owner not in ("", LOCAL_USER, SAMPLE_OWNER) and not is_pseudonym(owner)
