"""Plays the networks that train.py saved. It needs only NumPy."""

from pathlib import Path

import numpy as np
from features import Features

from crazy8_sdk import Bot

FOLDER = Path(__file__).parent


def forward(layers, inputs):
    """The inputs and each layer's outputs. The last has one column: a score for each row."""
    outputs = [inputs]
    for layer in layers:  # its last row is the bias
        output = outputs[-1] @ layer[:-1]
        output += layer[-1]
        outputs.append(output if layer is layers[-1] else np.maximum(output, 0, out=output))
    return outputs


class Policy(Bot):
    @classmethod
    def load(cls):
        cls.networks, cls.features = {}, {}
        for path in sorted(FOLDER.glob("seats-*.npz")):
            with np.load(path) as layers:
                cls.networks[int(path.stem.removeprefix("seats-"))] = list(layers.values())

    @classmethod
    def choose_batch(cls, bots, views):
        first = views[0]  # a batch is of one variant and table size
        if (first.rules, first.players) not in cls.features:
            cls.features[first.rules, first.players] = Features(first)
        features = cls.features[first.rules, first.players]
        encoding = features.encoding
        # Not the whole mask: classic teaches neither to call "last card" nor when a needless draw pays.
        masks = np.zeros((len(views), len(encoding.actions)), bool)
        for mask, view in zip(masks, views, strict=True):
            mask[[encoding.index(action) for action in view.plays or view.legal]] = True
        game, action, rows = features(np.stack([encoding.observe(view) for view in views]), masks)

        nearest = min(cls.networks, key=lambda players: (abs(players - first.players), -players))
        scores = np.full(masks.shape, -np.inf)
        scores[game, action] = forward(cls.networks[nearest], rows)[-1][:, 0]
        return [encoding.action(index) for index in scores.argmax(axis=1)]
