"""A knockout in the terminal: its progress and its outcome."""

from __future__ import annotations

import shutil
import sys

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.render.bracket import draw_bracket
from crazy8_arena.cli.render.faults import point_to_faults
from crazy8_arena.cli.render.output import Column, Format, say, show
from crazy8_arena.cli.render.round_robin import RoundRobinDisplay
from crazy8_arena.text import counted, printable
from crazy8_arena.tournament.tie_wording import remark, round_name, short_names
from crazy8_sdk.client.results import Tie, TournamentInfo
from crazy8_sdk.client.tournament import Tournament


class KnockoutDisplay(RoundRobinDisplay):
    def opening(self, info: TournamentInfo) -> str:
        ties = f"{counted(len(info.bots) - 1, 'tie')} of {counted(info.deals, 'deal')}"
        return f"{info.id}: a knockout of {len(info.bots)} bots, in {ties}. "

    def status(self, info: TournamentInfo) -> str:
        if info.knockout and info.status == "running":
            return round_name(info.knockout.ties[-1].round, len(info.bots))
        return super().status(info)

    def show_outcome(self, tournament: Tournament, format: Format) -> None:
        ties, info = tournament.ties(), tournament.info
        names = short_names(info.bots)
        if format is Format.TABLE:
            width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
            if lines := draw_bracket(info, width):
                print("\n".join(lines), end="\n\n")
        columns = [
            Column("Round", lambda tie: round_name(tie.round, len(names)), spare=True),
            Column("Winner", lambda tie: names[tie.winner]),
            Column("Score", lambda tie: f"{max(tie.wins):,}-{min(tie.wins):,}", right=True),
            Column("Loser", lambda tie: names[_loser(tie)]),
            *([Column("Note", remark)] if any(map(remark, ties)) else []),
            Column("Replay", lambda tie: tie.game, spare=True),
        ]
        show(ties, columns, format)
        if format is Format.TABLE:
            print(f"\n{printable(names[ties[-1].winner or ''])} wins the knockout.")
        for bot in info.bots:
            if faults := sum(tie.faults[tie.bots.index(bot)] for tie in ties if bot in tie.bots):
                point_to_faults(info, bot, faults)
        if format is Format.TABLE:
            report = arena_command("report", info.id, "--out", "site")
            say(f"To reveal it one tie at a time, run `{report}` and open site/reveal.html.")


def _loser(tie: Tie) -> str:
    return tie.bots[tie.bots[0] == tie.winner]
