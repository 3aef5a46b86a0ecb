"""Following a comparison, and showing its result."""

from __future__ import annotations

import shlex
import sys
import time

from crazy8_arena.cli.common import Format, Session, say
from crazy8_arena.cli.output import Column, show_one, show_table
from crazy8_arena.compare.wording import conclusion
from crazy8_arena.text import counted
from crazy8_sdk.client.results import Comparison, ComparisonPart, TournamentInfo
from crazy8_sdk.client.tournament import Tournament

_SECONDS_BETWEEN_LINES = 1.0


def see_comparison_through(session: Session, tournament: Tournament, format: Format) -> None:
    info, began = tournament.info, time.monotonic()
    if not info.ended:
        say(f"{info.id}: {info.bots[0]} against {info.bots[1]}, up to {counted(info.deals, 'deal')}.")
        say(f"Seed hash {info.seed_hash}\nPlan hash {info.plan_hash}")
        try:
            (_redraw_line if sys.stderr.isatty() else _print_lines)(tournament)
        except BaseException as stop:
            if not isinstance(stop, Exception):
                state = "Interrupted" if session.embedded else f"It goes on until `arena cancel {info.id}`"
                say(f"{_so_far(tournament.info)}\n{state}. Continue with: arena resume {info.id}")
            raise
    result = tournament.wait().comparison()
    if not info.ended:
        say(f"Finished in {time.monotonic() - began:.1f} s.")
    show_comparison(result, format)
    for bot, faults in ((result.new, result.new_faults), (result.old, result.old_faults)):
        if faults:
            logs = f"arena logs {shlex.quote(bot)} --tournament {info.id}"
            say(f"{bot} had {counted(faults, 'fault')}, and lost those games; see: {logs}")


def show_comparison(result: Comparison, format: Format) -> None:
    lines = {
        "Verdict": conclusion(result),
        "Difference": f"{result.difference:+.2f} points of win rate; 95% interval {_span(result)}",
        "Won": f"{result.new} {result.new_win_rate:.1%}, {result.old} {result.old_win_rate:.1%}, "
        + (f"against {', '.join(result.field)}" if result.field else "head to head"),
        "Played": f"{counted(result.games, 'game')} on {counted(result.deals, 'deal')}, kept as {result.tournament}",
    }
    if result.efficiency is None:
        lines["Luck"] = "every deal came out the same way"
    elif result.efficiency >= 1.05:
        lines["Luck"] = f"independent deals would have needed {result.efficiency:.1f} times the games"
    show_one(result, lines, format)
    if len(result.parts) > 1 and format in (Format.TABLE, Format.MARKDOWN):
        columns = [
            Column("Variant", lambda part: part.variant),
            Column("Players", lambda part: part.players, right=True),
            Column("Difference", lambda part: f"{part.difference:+.2f}", right=True),
            Column("95%", _span),
            Column("Games", lambda part: f"{part.games:,}", right=True),
        ]
        print()
        show_table(result.parts, columns, format)


def _span(result: Comparison | ComparisonPart) -> str:
    return "{:+.2f} to {:+.2f}".format(*result.interval)


def _so_far(info: TournamentInfo) -> str:
    result = info.comparison
    if not result or not result.deals:
        return "Queued" if info.status == "queued" else "Playing the first deals"
    return f"{result.deals:>7,} deals: {result.difference:+.2f} points ({_span(result)})"


def _redraw_line(tournament: Tournament) -> None:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as progress:
        task = progress.add_task("", total=None)
        for info in tournament.watch():
            progress.update(task, description=f"{_so_far(info).strip()}; {info.games_played:,} games", refresh=True)


def _print_lines(tournament: Tournament) -> None:
    """For logs and pipes: a line for each new estimate, but not more than one a second."""
    shown, due = 0, 0.0
    for info in tournament.watch():
        if info.comparison and info.comparison.deals > shown and time.monotonic() >= due:
            shown, due = info.comparison.deals, time.monotonic() + _SECONDS_BETWEEN_LINES
            say(_so_far(info))
