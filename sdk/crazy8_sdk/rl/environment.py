"""The game as a PettingZoo environment of the turn-taking (AEC) kind."""

from __future__ import annotations

import random
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from crazy8_sdk.game.model import Game
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.rl.encoding import Encoding
from crazy8_sdk.rl.episodes import observation_space, rewards_for

_RENDER_MODES = ("ansi", "human")
_SET_BY_RESET = ("agents", "num_agents", "agent_selection", "rewards", "terminations", "truncations", "infos")


class CrazyEightsEnv(AECEnv):  # type: ignore[misc]
    """Agent `player_N` sits in seat N. An episode is a whole game, and its only reward comes at the end."""

    def __init__(
        self, rules: Rules | str, players: int, *, ask_forced: bool = False, render_mode: str | None = None
    ) -> None:
        super().__init__()
        if render_mode not in (None, *_RENDER_MODES):
            raise ValueError(f"render_mode must be None, 'ansi' or 'human', not {render_mode!r}")
        name = f"crazy8_v{Encoding.version}"
        self.metadata = {"name": name, "render_modes": list(_RENDER_MODES), "is_parallelizable": False}
        self.render_mode = render_mode
        self.encoding = Encoding(rules, players)
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.action_spaces = {agent: spaces.Discrete(len(self.encoding.actions)) for agent in self.possible_agents}
        self.observation_spaces = {agent: observation_space(self.encoding) for agent in self.possible_agents}
        self._rules, self._ask_forced = rules, ask_forced
        self._seed, self._deal = random.SystemRandom().getrandbits(64), -1
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        """The game in play, hidden cards included. `game.view()` is what a `Bot` would be shown."""
        if self._game is None:
            raise RuntimeError("call reset() first")
        return self._game

    def __getattr__(self, name: str) -> Any:
        advice = "; call reset() first" if name in _SET_BY_RESET else ""
        raise AttributeError(f"the environment has no attribute {name!r}{advice}")

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[np.int64]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed starts a series of deals, and each reset without one takes the next."""
        self._seed, self._deal = (self._seed, self._deal + 1) if seed is None else (seed, 0)
        dealt = Game(self._rules, len(self.possible_agents), self._seed, deal=self._deal)
        self._game = dealt.copy()
        self._make_forced_moves()
        if self._game.over:  # an episode cannot be empty, so a game without any choice has its first move asked
            self._game = dealt
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, int]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self.game.seat]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        if agent not in self.possible_agents:
            raise ValueError(f"the agents are {', '.join(self.possible_agents)}, not {agent!r}")
        # A peek, so that a `Bot` in this seat still finds its `new_events` after `last()`.
        view = self.game.view(self.possible_agents.index(agent), peek=True)
        return {"observation": self.encoding.observe(view), "action_mask": self.encoding.mask(view)}

    def step(self, action: SupportsIndex) -> None:
        """An action outside the mask raises `IllegalActionError` and changes nothing."""
        game = self.game
        if not self.agents:
            raise RuntimeError("the episode is over; call reset()")
        if game.over:
            self._was_dead_step(action)
            return
        game.apply(self.encoding.action(action))
        self._make_forced_moves()
        self.agent_selection = self.possible_agents[game.seat]
        if game.over:
            self._settle(game.places)
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.game)
        return repr(self.game) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def _make_forced_moves(self) -> None:
        while not self._ask_forced and len(legal := self.game.legal) == 1:
            self.game.apply(legal[0])

    def _settle(self, places: tuple[int, ...]) -> None:
        for agent, place, reward in zip(self.possible_agents, places, rewards_for(places), strict=True):
            self.rewards[agent] = reward
            self.terminations[agent] = True
            self.infos[agent] = {"place": place}
        self._accumulate_rewards()
