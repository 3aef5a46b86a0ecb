"""Reinforcement learning. `Encoding` needs only NumPy; `env` needs the `rl` extra."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crazy8_sdk.game.rules import Rules
from crazy8_sdk.rl.encoding import Encoding

if TYPE_CHECKING:
    from crazy8_sdk.rl.environment import CrazyEightsEnv

__all__ = ["Encoding", "env"]


def env(
    rules: Rules | str = "classic", players: int = 2, *, ask_forced: bool = False, render_mode: str | None = None
) -> CrazyEightsEnv:
    """A PettingZoo AEC environment. As in the arena, forced moves make themselves, unless `ask_forced`."""
    try:
        from crazy8_sdk.rl.environment import CrazyEightsEnv
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{error}; the environment needs the rl extra of crazy8-arena") from error
    return CrazyEightsEnv(rules, players, ask_forced=ask_forced, render_mode=render_mode)
