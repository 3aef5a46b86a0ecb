"""A round-robin in the terminal: its progress and its outcome."""

from __future__ import annotations

import time

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.render.output import Format
from crazy8_arena.cli.render.ratings import show_ratings, show_summary
from crazy8_arena.text import counted
from crazy8_sdk.client.results import TournamentInfo
from crazy8_sdk.client.tournament import Tournament

BAR_WIDTH = 30


class RoundRobinDisplay:
    has_bar = True

    def __init__(self) -> None:
        self._tenth, self._printed = 0, time.monotonic()

    def opening(self, info: TournamentInfo) -> str:
        games = f"{counted(info.games, 'game')} in {counted(info.matches, 'match')}"
        return f"{info.id}: {counted(len(info.bots), 'bot')}, {games}. "

    def status(self, info: TournamentInfo) -> str:
        return info.status.capitalize()

    def news(self, info: TournamentInfo) -> str | None:
        """A line for each tenth, but not more than one a second."""
        reached = 10 * info.games_played // info.games
        if info.status != "finished" and not (self._tenth < reached < 10 and time.monotonic() - self._printed >= 1):
            return None
        self._tenth, self._printed = reached, time.monotonic()
        filled = "#" * (BAR_WIDTH * info.games_played // info.games)
        return f"[{filled:.<{BAR_WIDTH}}] {info.games_played:,} of {info.games:,} games"

    def parting(self, info: TournamentInfo, embedded: bool) -> str:
        resume, cancel = arena_command("resume", info.id), arena_command("cancel", info.id)
        there = f"It goes on. Follow it with `{resume}`, or end it with `{cancel}`."
        return f"Interrupted. Continue it with: {resume}" if embedded else there

    def show_outcome(self, tournament: Tournament, format: Format) -> None:
        show_ratings(tournament, format)
        swept = any(":" in variant for variant in tournament.info.variants)
        if swept and format in (Format.TABLE, Format.MARKDOWN):
            print()
            show_summary(tournament.summary(), format)
