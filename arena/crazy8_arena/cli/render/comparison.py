"""A comparison in the terminal: its progress and its outcome."""

from __future__ import annotations

import time

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.render.faults import point_to_faults
from crazy8_arena.cli.render.output import Column, Format, show_one, show_table
from crazy8_arena.compare.wording import conclusion
from crazy8_arena.text import counted
from crazy8_sdk.client.results import Comparison, ComparisonPart, TournamentInfo
from crazy8_sdk.client.tournament import Tournament


class ComparisonDisplay:
    has_bar = False

    def __init__(self) -> None:
        self._shown, self._due = 0, 0.0

    def opening(self, info: TournamentInfo) -> str:
        return f"{info.id}: {info.bots[0]} against {info.bots[1]}, up to {counted(info.deals, 'deal')}.\n"

    def status(self, info: TournamentInfo) -> str:
        return f"{_so_far(info).strip()}; {info.games_played:,} games"

    def news(self, info: TournamentInfo) -> str | None:
        """A line for each new estimate, but not more than one a second."""
        if not info.comparison or info.comparison.deals <= self._shown or time.monotonic() < self._due:
            return None
        self._shown, self._due = info.comparison.deals, time.monotonic() + 1
        return _so_far(info)

    def parting(self, info: TournamentInfo, embedded: bool) -> str:
        state = "Interrupted" if embedded else f"It goes on until `{arena_command('cancel', info.id)}`"
        return f"{_so_far(info)}\n{state}. Continue with: {arena_command('resume', info.id)}"

    def show_outcome(self, tournament: Tournament, format: Format) -> None:
        result = tournament.comparison()
        _show(result, format)
        for bot, faults in ((result.new, result.new_faults), (result.old, result.old_faults)):
            if faults:
                point_to_faults(tournament.info, bot, faults)


def _show(result: Comparison, format: Format) -> None:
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
