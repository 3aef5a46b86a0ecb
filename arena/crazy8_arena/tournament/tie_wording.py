"""A knockout in words, for the terminal and for pages."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from crazy8_arena.names import labeller, split_version
from crazy8_arena.tournament.bracket import round_count
from crazy8_sdk.client.results import Tie


def short_names(labels: Sequence[str]) -> dict[str, str]:
    """By label, in order of seeding."""
    bots = [split_version(label) for label in labels]
    short: Callable[[str, int], str] = labeller(bots)
    return {label: short(name, version or 0) for label, (name, version) in zip(labels, bots, strict=True)}


def round_name(round: int, bots: int) -> str:
    left = 2 << round_count(bots) - round
    return {2: "Final", 4: "Semi-final", 8: "Quarter-final"}.get(left, f"Round of {left}")


def remark(tie: Tie) -> str:
    """Empty for a clear win."""
    how = {"playoff": "in a play-off, ", "seeding": "by seeding, "}.get(tie.decided_by or "", "")
    return how + "within luck" if tie.within_luck else ""


def explanation(tie: Tie) -> str:
    if tie.decided_by == "seeding":
        return "Within luck: still level after every play-off, so the better seed wins."
    if tie.decided_by == "playoff":
        return "Within luck: it was level, and a play-off decided it."
    chance = tie.chance or 0
    often = "under 1%" if chance < 0.01 else f"{chance:.1%}" if chance < 0.1 else f"{chance:.0%}"
    verdict = "Within luck" if tie.within_luck else "A clear win"
    return f"{verdict}: equal bots end at least this far apart {often} of the time."
