"""Many games at once, as a Gymnasium vector environment."""

from __future__ import annotations

import operator
import random
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from crazy8_sdk.game.actions import IllegalActionError
from crazy8_sdk.game.model import Game, _wrap, deals_for
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.rl.batch import Batch
from crazy8_sdk.rl.encoding import Encoding
from crazy8_sdk.rl.episodes import observation_space, rewards_for
from crazy8_sdk.rl.opponents import Opponent, Opponents

Seen = dict[str, NDArray[Any]]
Info = dict[str, Any]

_WHOLE = (int, np.integer)
_MOST_ENVS = 65_536
_MOST_EMPTY_DEALS = 1000
_MODES = {mode.name.lower(): mode for mode in AutoresetMode} | {mode.value: mode for mode in AutoresetMode}


class VectorEnv(gymnasium.vector.VectorEnv[Seen, ArrayLike, NDArray[Any]]):
    """`num_envs` games, each waiting for a choice. An episode is a whole game, and its only reward comes at the end.

    Without an `opponent` you choose for every seat, and `info["seat"]` says whose turn each observation is. With
    one you have a single seat in each game: `seat`, or by default each in turn.
    """

    def __init__(
        self,
        rules: Rules | str = "classic",
        players: int = 2,
        num_envs: int = 1024,
        *,
        opponent: Opponent | Sequence[Opponent] | None = None,
        seat: int | None = None,
        ask_forced: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
    ) -> None:
        self.encoding = Encoding(rules, players)
        if not (isinstance(num_envs, _WHOLE) and 1 <= num_envs <= _MOST_ENVS):
            raise ValueError(f"num_envs must be a whole number from 1 to {_MOST_ENVS:,}, not {num_envs!r}")
        if seat is not None and opponent is None:
            raise ValueError("seat needs an opponent: in self-play you have every seat")
        if seat is not None and not (isinstance(seat, _WHOLE) and 0 <= seat < players):
            raise ValueError(f"seat must be from 0 to {players - 1}, not {seat!r}")
        mode = autoreset_mode if isinstance(autoreset_mode, AutoresetMode) else _MODES.get(autoreset_mode)
        if mode is None:
            raise ValueError(f"autoreset_mode must be 'next_step', 'same_step' or 'disabled', not {autoreset_mode!r}")
        if render_mode not in (None, "ansi"):
            raise ValueError(f"render_mode must be None or 'ansi', not {render_mode!r}")

        self.num_envs, self.players, self.render_mode = int(num_envs), players, render_mode
        self.metadata = {"autoreset_mode": mode, "render_modes": ["ansi"]}
        self.single_observation_space = observation_space(self.encoding)
        self.single_action_space = gymnasium.spaces.Discrete(len(self.encoding.actions))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

        self._rules, self._mode, self._fixed_seat = rules, mode, seat
        self._rows = list(range(self.num_envs))
        self._batch = Batch(self.encoding, self.num_envs, skip_forced=not ask_forced)
        self._opponents = None if opponent is None else Opponents(opponent, self._batch)
        # By row: its series of deals, how many it has had before this one, and whose observation it last gave.
        self._deals: list[Deals] = [deals_for(rules, players, random.SystemRandom().getrandbits(64))] * self.num_envs
        self._played = np.full(self.num_envs, -1)
        self._seats = [0] * self.num_envs
        self._ready = False

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, Info]:
        """A seed starts a series of deals, and a reset without one goes on with it.

        `options={"reset_mask": mask}` deals again only where the mask is true.
        """
        rows = self._rows
        if options and "reset_mask" in options:
            self._check_ready()
            mask = np.asarray(options["reset_mask"])
            if mask.shape != (self.num_envs,) or mask.dtype != bool:
                raise ValueError(f"reset_mask must be {self.num_envs} booleans, not {mask.dtype} of shape {mask.shape}")
            rows = np.flatnonzero(mask).tolist()
        if seed is not None:
            self._seed(rows, seed)
        self._ready = False
        self._deal(rows)
        return self._look({})

    def step(self, actions: ArrayLike) -> tuple[Seen, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Info]:
        """The reward is for the seat that has just chosen. An action outside its mask raises and changes nothing."""
        self._check_ready()
        states = self._batch.states
        rows, chosen, over = self._legal_moves(actions)
        self._ready = False  # an opponent's exception would leave the games half moved
        self._batch.move(rows, chosen)
        if self._opponents:
            self._opponents.play(rows)
        ended = [row for row in rows if not states[row].legal]

        terminated = np.zeros(self.num_envs, bool)
        places, rewards = np.zeros((self.num_envs, self.players), int), np.zeros((self.num_envs, self.players))
        reward, moves = np.zeros(self.num_envs), np.zeros(self.num_envs, int)
        info = _where(terminated, places=places, rewards=rewards, moves=moves)
        if ended:
            terminated[ended] = True
            moves[ended] = [states[row].moves for row in ended]
            places[ended] = [states[row].places for row in ended]
            rewards[ended] = [rewards_for(states[row].places) for row in ended]
            reward[ended] = rewards[ended, [self._seats[row] for row in ended]]
            if self._mode is AutoresetMode.SAME_STEP:
                info |= self._finals(ended, info)
                over = ended
        self._deal(over)
        seen, info = self._look(info)
        return seen, reward, terminated.copy(), np.zeros(self.num_envs, bool), info

    def game(self, index: int) -> Game:
        """A copy of one game as it stands, hidden cards included."""
        self._check_ready()
        return _wrap(self._batch.states[index].copy(), ())

    def render(self) -> tuple[str, ...] | None:
        return tuple(repr(self.game(row)) for row in self._rows) if self.render_mode else None

    def _check_ready(self) -> None:
        if not self._ready:
            raise RuntimeError("call reset() first, and again after an opponent's error")

    def _seed(self, rows: list[int], seed: int | Sequence[int | None]) -> None:
        seeds = list(seed) if isinstance(seed, list | tuple | np.ndarray) else [seed] * self.num_envs
        if len(seeds) != self.num_envs or not all(each is None or isinstance(each, _WHOLE) for each in seeds):
            raise ValueError(f"seed must be a whole number or a list of {self.num_envs}, not {seed!r:.80}")
        if isinstance(seed, _WHOLE):
            super().reset(seed=abs(int(seed)))
        series = {each: deals_for(self._rules, self.players, str(each)) for each in set(seeds)}
        for row in rows:
            if seeds[row] is not None:
                self._deals[row], self._played[row] = series[seeds[row]], -1

    def _legal_moves(self, actions: ArrayLike) -> tuple[list[int], list[int], list[int]]:
        """The rows to move and their actions; then the rows whose game is over, and whose action is ignored."""
        given = np.asarray(actions)
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise ValueError(f"actions must be {self.num_envs} integers, not {given.dtype} of shape {given.shape}")
        rows, chosen, legal = self._rows.copy(), given.tolist(), [state.legal for state in self._batch.states]
        over = [row for row, allowed in enumerate(map(operator.contains, legal, chosen)) if not allowed]
        for row in reversed(over):
            if legal[row]:
                raise IllegalActionError(f"in game {row}, action {chosen[row]} is not one of {sorted(legal[row])}")
            if self._mode is AutoresetMode.DISABLED:
                raise RuntimeError(f"game {row} is over; call reset(options={{'reset_mask': terminated}})")
            del rows[row], chosen[row]
        return rows, chosen, over

    def _deal(self, rows: list[int]) -> None:
        """An episode cannot be empty, so a deal that asks the learner nothing is passed over."""
        passed_over = 0
        while rows:
            self._played[rows] += 1
            for row, played in zip(rows, self._played[rows].tolist(), strict=True):
                deal = played * self.num_envs + row
                self._batch.deal(row, self._deals[row].shuffle(deal))
                if self._opponents:
                    self._seats[row] = (row + played) % self.players if self._fixed_seat is None else self._fixed_seat
                    self._opponents.sit(row, self._seats[row], self._deals[row], deal)
            if self._opponents:
                self._opponents.play(rows)
            empty = [row for row in rows if not self._batch.states[row].legal]
            passed_over = passed_over + len(empty) if empty == rows else 0
            if passed_over > _MOST_EMPTY_DEALS:
                raise ValueError(f"{passed_over:,} deals in a row gave the learner no choice; try ask_forced=True")
            rows = empty

    def _look(self, info: Info) -> tuple[Seen, Info]:
        """A finished game is seen from the seat that chose last."""
        if not self._opponents:
            pairs = zip(self._batch.states, self._seats, strict=True)
            self._seats = [state.seat if state.legal else seat for state, seat in pairs]
        self._ready = True
        return self._batch.observe(self._rows, self._seats), info | self._whose(np.ones(self.num_envs, bool))

    def _whose(self, valid: NDArray[np.bool_]) -> Info:
        return _where(valid, seat=np.array(self._seats), deal=self._played * self.num_envs + np.arange(self.num_envs))

    def _finals(self, ended: list[int], outcome: Info) -> Info:
        """The last look at games that are dealt again in the same step, in Gymnasium's form."""
        seen, valid = self._batch.observe(ended, [self._seats[row] for row in ended]), outcome["_places"]
        final = np.full(self.num_envs, None, object)
        final[ended] = [dict(zip(seen, parts, strict=True)) for parts in zip(*seen.values(), strict=True)]
        return _where(valid, final_obs=final, final_info=outcome | self._whose(valid))


def _where(valid: NDArray[np.bool_], **values: object) -> Info:
    """Gymnasium pairs each key of an info with a mask of the rows that have it."""
    return values | {f"_{key}": valid for key in values}
