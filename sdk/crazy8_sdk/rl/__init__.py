"""Reinforcement learning. `Encoding` needs only NumPy; `env` and `VectorEnv` need the `rl` extra."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crazy8_sdk.game.rules import Rules
from crazy8_sdk.rl.encoding import Encoding

if TYPE_CHECKING:
    from crazy8_sdk.rl.environment import CrazyEightsEnv
    from crazy8_sdk.rl.vector import VectorEnv

__all__ = ["Encoding", "VectorEnv", "env"]


def env(
    rules: Rules | str = "classic", players: int = 2, *, ask_forced: bool = False, render_mode: str | None = None
) -> CrazyEightsEnv:
    """A PettingZoo AEC environment. As in the arena, forced moves make themselves, unless `ask_forced`."""
    try:
        from crazy8_sdk.rl.environment import CrazyEightsEnv
    except ModuleNotFoundError as error:
        raise _needs_extra(error) from error
    return CrazyEightsEnv(rules, players, ask_forced=ask_forced, render_mode=render_mode)


def __getattr__(name: str) -> object:
    """A bot that imports only `Encoding` must not need Gymnasium."""
    if name != "VectorEnv":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        from crazy8_sdk.rl.vector import VectorEnv
    except ModuleNotFoundError as error:
        raise _needs_extra(error) from error
    return VectorEnv


def _needs_extra(error: ModuleNotFoundError) -> ModuleNotFoundError:
    return ModuleNotFoundError(f"{error}; the environment needs the rl extra of crazy8-arena")
