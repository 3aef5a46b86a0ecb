"""Pointing from a count of faults to the command that shows them."""

from __future__ import annotations

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.render.output import say
from crazy8_arena.names import LADDER
from crazy8_arena.text import counted
from crazy8_sdk.client.results import TournamentInfo


def point_to_faults(info: TournamentInfo, bot: str, faults: int, owned: bool = False) -> None:
    """The logs of a bot that is `owned` are not for everyone, and a pruned tournament has only its list of games."""
    if info.pruned:
        advice = f"see: {arena_command('games', info.id, '--bot', bot, '--faults')}"
    else:
        when = " after the end" if owned and not info.ended and info.id != LADDER else ""
        logs = arena_command("logs", bot, "--tournament", info.id)
        advice = f"its owner can see{when}: {logs}" if owned else f"see: {logs}"
    say(f"{bot} had {counted(faults, 'fault')}, and lost those games; {advice}")
