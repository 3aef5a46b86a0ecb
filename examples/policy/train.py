"""Learns the networks of bot.py by self-play, with PPO in plain NumPy. Each table size takes one core."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # before NumPy loads

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from bot import FOLDER, forward
from features import UNUSUAL, Features

from crazy8_sdk.rl import VectorEnv

HIDDEN = (64, 32)
STEPS, EPOCHS = 48, 2  # for each update
LEARNING_RATE, ENTROPY = 2e-3, 0.01  # both fall to 0 by the end
CLIP = 0.2
LAMBDA = 0.7  # low, since most of what follows a choice is luck


class Network:
    """Layers for `forward`, and Adam to improve them."""

    def __init__(self, inputs, rng):
        sizes = pairwise((inputs, *HIDDEN, 1))
        self.layers = [np.float32(rng.normal(0, (2 / a) ** 0.5, (a + 1, b))) for a, b in sizes]
        self.layers[0][-UNUSUAL - 1 :] = 0  # what the variant never shows must not sway play in another
        self.layers[-1] *= 0.01
        self.moments = [np.zeros((2, *layer.shape), np.float32) for layer in self.layers]
        self.steps = 0

    def descend(self, outputs, slope, rate):
        """`slope` is the loss's derivative by each score that `forward` gave."""
        self.steps += 1
        slope = np.float32(slope)[:, None]
        for at in reversed(range(len(self.layers))):
            layer, (mean, square) = self.layers[at], self.moments[at]
            gradient = np.vstack([outputs[at].T @ slope, np.ones(len(slope), np.float32) @ slope])
            if at:
                slope = np.dot(slope, layer[:-1].T)
                slope *= outputs[at] > 0
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            layer -= rate * mean / (1 - 0.9**self.steps) / (np.sqrt(square / (1 - 0.999**self.steps)) + 1e-8)


@dataclass
class Step:
    """One choice in every game."""

    seat: np.ndarray
    game: np.ndarray  # by legal action, as are the rows
    rows: np.ndarray
    position: np.ndarray  # what the critic sees: the mean of a game's rows
    value: np.ndarray
    chosen: np.ndarray  # a row for each game
    chance: np.ndarray
    places: np.ndarray  # zeros, unless this ended the game
    advantage: np.ndarray = None
    known: np.ndarray = None


def first_rows(game):
    """Where each game's rows begin."""
    return np.flatnonzero(np.diff(game, prepend=-1))


def chances(scores, game):
    """A softmax within each game. Only differences count, and the floor keeps every chance's logarithm finite."""
    best = np.maximum.reduceat(scores[:, 0], first_rows(game))
    odds = np.exp(np.maximum(scores[:, 0] - best[game], -60), dtype=float)
    return odds / np.bincount(game, odds)[game]


def play(envs, seen, info, features, actor, critic, rng):
    steps = []
    for _ in range(STEPS):
        game, action, rows = features(seen["observation"], seen["action_mask"])
        counts, first = np.bincount(game), first_rows(game)
        chance = chances(forward(actor.layers, rows)[-1], game)
        # Each game's chances add up to 1, so game g owns the stretch from g to g + 1 of their running sum.
        chosen = np.searchsorted(chance.cumsum(), np.arange(len(first)) + rng.random(len(first)))
        chosen = np.clip(chosen, first, first + counts - 1)
        position = np.add.reduceat(rows, first) / np.float32(counts)[:, None]
        value, seat = forward(critic.layers, position)[-1][:, 0], info["seat"]
        seen, _, _, _, info = envs.step(action[chosen])
        steps.append(Step(seat, game, rows, position, value, chosen, chance[chosen], info["places"]))
    return steps, seen, info


def credit(steps):
    """Generalised advantages, for winning. What follows a choice is the same seat's next one, or the game's end."""
    games = np.arange(len(steps[0].seat))
    later = np.full(steps[0].places.shape, np.nan)  # by game and seat: the return from its next choice on
    for step in reversed(steps):
        over = step.places[:, 0] > 0
        later[over] = step.places[over] == 1
        advantage = later[games, step.seat] - step.value
        step.known, step.advantage = ~np.isnan(advantage), np.nan_to_num(advantage)
        later[games, step.seat] = step.value + LAMBDA * step.advantage


def learn(steps, actor, critic, left, rng):
    spread = np.std([step.advantage for step in steps]) + 1e-8
    for at in rng.permutation(len(steps) * EPOCHS):
        step = steps[at % len(steps)]
        outputs = forward(actor.layers, step.rows)
        chance = chances(outputs[-1], step.game)
        ratio, advantage = chance[step.chosen] / step.chance, step.advantage / spread
        push = np.where((ratio - 1) * np.sign(advantage) < CLIP, ratio * advantage, 0)
        slope = chance * push[step.game]
        slope[step.chosen] -= push
        surprise = -np.log(chance)
        slope -= left * ENTROPY * chance * (surprise - np.bincount(step.game, chance * surprise)[step.game])
        actor.descend(outputs, slope / len(push), left * LEARNING_RATE)

        outputs = forward(critic.layers, step.position)
        error = (outputs[-1][:, 0] - step.value - step.advantage) * step.known
        critic.descend(outputs, error / len(push), left * LEARNING_RATE)


def train(options, players):
    envs = VectorEnv(options.rules, players, options.envs, autoreset_mode="same_step")
    seen, info = envs.reset(seed=options.seed)
    features, rng = Features(envs.game(0).view()), np.random.default_rng(options.seed)
    inputs = features(seen["observation"], seen["action_mask"])[2].shape[1]
    actor, critic, games = Network(inputs, rng), Network(inputs, rng), 0
    for update in range(1, options.updates + 1):
        steps, seen, info = play(envs, seen, info, features, actor, critic, rng)
        credit(steps)
        learn(steps, actor, critic, 1 - (update - 1) / options.updates, rng)
        games += sum(np.count_nonzero(step.places[:, 0]) for step in steps)
        if update % 20 == 0 or update == options.updates:
            np.savez(options.out / f"seats-{players}.npz", *actor.layers)
            progress = f"update {update} of {options.updates}, {games:,} games, {time.process_time():.0f} s of CPU"
            print(f"{players} seats: {progress}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--rules", default="classic", help="a preset")
    parser.add_argument("--players", nargs="+", type=int, default=[2, 4], help="a network is trained for each")
    parser.add_argument("--updates", type=int, default=300, help=f"each follows {STEPS} choices in every game")
    parser.add_argument("--envs", type=int, default=2048, help="games at once")
    parser.add_argument("--seed", type=int, default=1, help="of the deals and the networks")
    parser.add_argument("--out", type=Path, default=FOLDER, help="the folder for the weights")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(len(options.players)) as pool:
        list(pool.map(partial(train, options), options.players))


if __name__ == "__main__":
    main()
