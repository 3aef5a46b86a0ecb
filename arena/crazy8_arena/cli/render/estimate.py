"""How long a tournament will take, and what to do if that is hours."""

from __future__ import annotations

from crazy8_arena.cli.render.cut import announce_cut
from crazy8_arena.cli.render.output import Format, say, show_one
from crazy8_arena.text import HOURS, duration
from crazy8_sdk.client.results import Estimate

_SHORTER = "`--time 30m` chooses deals and tables to fit, and `--tables N` plays a sample of the tables."


def show_estimate(estimate: Estimate, format: Format) -> None:
    if estimate.cut:
        announce_cut(estimate.cut)
    lines = {
        "Games": f"{estimate.games:,}",
        "Matches": f"{estimate.matches:,}",
        "Tables": f"{estimate.tables:,}",
        **({"Deals": f"{estimate.deals:,}"} if estimate.deals else {}),
        "Workers": estimate.workers,
        "Time": _time(estimate),
        "At worst": f"{duration(estimate.slowest_seconds)}, if every bot uses its whole clock",
    }
    show_one(estimate, lines, format)
    if (estimate.seconds or 0) > HOURS:
        say(f"To shorten it, {_SHORTER}")


def announce(estimate: Estimate, fitted: bool = False, shorter: str = _SHORTER) -> None:
    """As play begins. If the size was `fitted` to a time, it is told in the form that repeats it."""
    if estimate.cut:
        announce_cut(estimate.cut)
    if fitted:
        tables = f" --tables {estimate.sampled_tables}" if estimate.sampled_tables else ""
        say(f"Playing `--deals {estimate.deals}{tables}`: {_time(estimate)}.")
    elif (estimate.seconds or 0) > HOURS:
        say(f"This will take {_time(estimate)}. If that is too long, cancel it: {shorter}")


def _time(estimate: Estimate) -> str:
    if estimate.seconds is None:
        return f"about {duration(estimate.fastest_seconds)} with quick bots"
    waiting = estimate.waiting_seconds or 0
    shared = f", {duration(waiting)} of it for other tournaments" if waiting > max(1, estimate.seconds / 10) else ""
    return f"about {duration(estimate.seconds)} at these bots' speed{shared}"
