"""Following a tournament to its end."""

from __future__ import annotations

import sys
import time

from crazy8_arena.cli.common import say
from crazy8_arena.text import counted
from crazy8_sdk.client.results import TournamentInfo
from crazy8_sdk.client.tournament import Tournament

_WIDTH = 30


def follow(tournament: Tournament, embedded: bool) -> None:
    """Show progress on stderr. Raises `ArenaError` unless the tournament finishes."""
    info, began = tournament.info, time.monotonic()
    if info.ended:
        tournament.wait()
        return
    size = f"{counted(len(info.bots), 'bot')}, {counted(info.games, 'game')} in {counted(info.matches, 'match')}"
    say(f"{info.id}: {size}. Seed hash {info.seed_hash}")
    say(f"Plan hash {info.plan_hash}")
    try:
        (_draw_bar if sys.stderr.isatty() else _print_lines)(tournament)
    except BaseException as stop:
        if not isinstance(stop, Exception):
            there = f"It goes on. Follow it with `arena resume {info.id}`, or end it with `arena cancel {info.id}`."
            say(f"Interrupted. Continue it with: arena resume {info.id}" if embedded else there)
        raise
    if tournament.info.status != "finished":
        tournament.wait()
    say(f"Finished in {time.monotonic() - began:.1f} s.")


def _draw_bar(tournament: Tournament) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    counts = TextColumn("{task.completed:,.0f} of {task.total:,.0f} games")
    columns = (TextColumn("{task.description}"), BarColumn(_WIDTH), counts, TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as progress:
        task = progress.add_task("", total=tournament.info.games)
        for info in tournament.watch():
            progress.update(task, description=info.status.capitalize(), completed=info.games_played, refresh=True)


def _print_lines(tournament: Tournament) -> None:
    """For logs and pipes: a line for each tenth, but not more than one a second."""
    tenth, printed = 0, time.monotonic()
    for info in tournament.watch():
        reached = 10 * info.games_played // info.games
        if info.status == "finished" or (tenth < reached < 10 and time.monotonic() - printed >= 1):
            tenth, printed = reached, time.monotonic()
            say(_plain_bar(info))


def _plain_bar(info: TournamentInfo) -> str:
    filled = "#" * (_WIDTH * info.games_played // info.games)
    return f"[{filled:.<{_WIDTH}}] {info.games_played:,} of {info.games:,} games"
