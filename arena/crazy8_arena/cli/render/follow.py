"""Following a tournament of any format to its end, and showing its outcome."""

from __future__ import annotations

import sys
import time
from typing import Protocol

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.render.comparison import ComparisonDisplay
from crazy8_arena.cli.render.knockout import KnockoutDisplay
from crazy8_arena.cli.render.output import Format, say
from crazy8_arena.cli.render.round_robin import BAR_WIDTH, RoundRobinDisplay
from crazy8_arena.cli.render.tuning import TuningDisplay
from crazy8_arena.errors import ArenaFailure
from crazy8_sdk import ArenaError
from crazy8_sdk.client.results import TournamentInfo
from crazy8_sdk.client.tournament import Tournament


class Display(Protocol):
    """What one format of tournament says."""

    has_bar: bool
    """Whether it is known how many games there will be."""

    def opening(self, info: TournamentInfo) -> str: ...

    def status(self, info: TournamentInfo) -> str:
        """For the line that a terminal redraws."""

    def news(self, info: TournamentInfo) -> str | None:
        """For logs and pipes: a line, if one is due."""

    def parting(self, info: TournamentInfo, embedded: bool) -> str:
        """After Ctrl-C, which interrupts the tournament only if the arena is `embedded`."""

    def show_outcome(self, tournament: Tournament, format: Format) -> None: ...


def follow(tournament: Tournament, embedded: bool, format: Format) -> None:
    """Progress goes to stderr. Raises `ArenaError` unless the tournament finishes."""
    info, began = tournament.info, time.monotonic()
    display: Display = _display(info)
    if not info.ended:
        say(f"{display.opening(info)}Seed hash {info.seed_hash}\nPlan hash {info.plan_hash}")
        try:
            if sys.stderr.isatty():
                _redraw(tournament, display)
            else:
                for line in filter(None, map(display.news, tournament.watch())):
                    say(line)
        except BaseException as stop:
            if embedded and isinstance(stop, ArenaError) and stop.code in ("UNAVAILABLE", "CANCELLED"):
                raise _stopped_by_another(info) from None
            if not isinstance(stop, Exception):
                say(display.parting(tournament.info, embedded))
            raise
    if embedded and tournament.info.status == "interrupted":
        raise _stopped_by_another(info)
    if tournament.info.status != "finished":
        tournament.wait()
    if not info.ended:
        say(f"Finished in {time.monotonic() - began:.1f} s.")
    display.show_outcome(tournament, format)


def _display(info: TournamentInfo) -> Display:
    if info.tuning:
        return TuningDisplay()
    return ComparisonDisplay() if info.comparison else KnockoutDisplay() if info.knockout else RoundRobinDisplay()


def _stopped_by_another(info: TournamentInfo) -> ArenaFailure:
    """An embedded arena that ends under a command can only have been another command's."""
    return ArenaFailure(
        f"{info.id} was interrupted, because it shared the workers of another command in this data folder, "
        f"and that command was stopped.\nContinue it with: {arena_command('resume', info.id)}"
    )


def _redraw(tournament: Tournament, display: Display) -> None:
    from rich import console, progress  # here, so that the games start before rich loads

    status = progress.TextColumn("{task.description}", markup=False)
    counts = progress.TextColumn("{task.completed:,.0f} of {task.total:,.0f} games")
    bar = status, progress.BarColumn(BAR_WIDTH), counts, progress.TimeRemainingColumn()
    columns = bar if display.has_bar else (progress.SpinnerColumn(), status, progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True, auto_refresh=False) as line:
        task = line.add_task("", total=tournament.info.games if display.has_bar else None)
        for info in tournament.watch():
            total = info.games if display.has_bar else None
            line.update(task, description=display.status(info), total=total, completed=info.games_played, refresh=True)
