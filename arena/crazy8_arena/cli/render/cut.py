"""Who made a cut, and whether luck drew the line."""

from __future__ import annotations

from collections.abc import Sequence

from crazy8_arena.cli.render.output import say
from crazy8_sdk.client.results import Cut

_MOST_NAMED = 16


def announce_cut(cut: Cut) -> None:
    say(f"The top {len(cut.bots)} of {cut.tournament}: {_named(cut.bots)}.")
    for bot, why in cut.passed_over.items():
        say(f"{bot} is left out: {why}.")
    if cut.within_luck:
        inside, outside = _named(cut.doubtful_in), _named(cut.doubtful_out)
        say(f"The line falls within luck: {inside} (in) and {outside} (out) could belong on its other side.")


def _named(bots: Sequence[str]) -> str:
    return ", ".join(bots[:_MOST_NAMED]) + (f" and {len(bots) - _MOST_NAMED} more" if bots[_MOST_NAMED:] else "")
