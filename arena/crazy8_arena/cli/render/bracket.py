"""A finished knockout drawn as a tree, from the seeds on the left to the winner on the right."""

from __future__ import annotations

from collections.abc import Sequence

from crazy8_arena.text import printable
from crazy8_arena.tournament.bracket import as_played
from crazy8_arena.tournament.tie_wording import short_names
from crazy8_sdk.client.results import TournamentInfo

_SHORTEST_NAME = 6


def draw_bracket(info: TournamentInfo, width: int) -> list[str]:
    """To fit `width`, winners are written as their seeds, and then names are cut. If that fails, there are no lines."""
    from rich.cells import cell_len, set_cell_size  # here, so that the games start before rich loads

    names = [printable(name) for name in short_names(info.bots).values()]
    seeds = [f"#{seed}" for seed in range(1, len(names) + 1)]
    for later in (names, seeds):
        lines = _tree(info, names, later)
        if (excess := max(map(cell_len, lines)) - width) <= 0:
            return lines
    if (room := max(map(cell_len, names)) - excess) < _SHORTEST_NAME:
        return []
    return _tree(
        info, [set_cell_size(name, room - 1) + "…" if cell_len(name) > room else name for name in names], seeds
    )


def _tree(info: TournamentInfo, first: Sequence[str], later: Sequence[str]) -> list[str]:
    """Bots take the even lines, and each tie's winner goes on from the line between its two halves."""
    from rich.cells import cell_len

    assert info.knockout
    ties, rounds = info.knockout.ties, as_played(len(first), info.knockout)
    order = [bot for slot in rounds[0] for bot in slot.known]
    lines = [""] * (2 * len(order) - 1)
    line_of = {bot: 2 * at for at, bot in enumerate(order)}
    last_line = dict(line_of)  # of all those that a bot has come through
    digits = len(str(len(order)))
    for bot, at in line_of.items():
        lines[at] = f"{bot + 1:>{digits}} {first[bot]} "
    for slots in rounds:
        played = [(slot.known, ties[slot.tie]) for slot in slots if slot.tie is not None]
        start = max(map(cell_len, lines)) + 1
        end = start + max(len(f" {wins:,} ") for _, tie in played for wins in tie.wins)
        for (upper, lower), tie in played:
            for at in range(line_of[upper] + 1, line_of[lower]):
                lines[at] += " " * (end - cell_len(lines[at])) + "│"
            for bot, wins, corner in zip((upper, lower), tie.wins, "┐┘", strict=True):
                at, score = line_of[bot], f" {wins:,} "
                lines[at] += "─" * (end - len(score) - cell_len(lines[at])) + score + corner
            winner, between = (upper, lower)[tie.winner == tie.bots[1]], last_line[upper] + 1
            lines[between] = lines[between][:-1] + f"├ {later[winner]} "
            line_of[winner], last_line[winner] = between, last_line[lower]
    return [line.rstrip() for line in lines]
