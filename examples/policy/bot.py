"""Plays the policy that train.py saved. It needs NumPy, but not PettingZoo."""

from pathlib import Path

import numpy as np

from crazy8_sdk import Bot
from crazy8_sdk.rl import Encoding

WEIGHTS = Path(__file__).with_name("weights.npy")


def features(encoding, observation, legal):
    """A row for each action: is it wild, how much of our hand has its suit, did the next player draw on that suit?"""
    held = observation[encoding.layout["hand_suits"]]
    drew_on = observation[encoding.layout["drew_on"]].reshape(-1, len(held))[1]
    rows = np.zeros((len(legal), 3))
    for row, action in zip(rows, map(encoding.action, legal), strict=True):
        if suit := action.suit or (action.card and action.card.suit):
            column = encoding.suits.index(suit)
            row[:] = action.suit is not None, held[column], drew_on[column]
    return rows


class Policy(Bot):
    @classmethod
    def load(cls):
        cls.weights = np.load(WEIGHTS)

    def choose(self, view):
        encoding = Encoding.of(view)
        # Not the whole mask: classic taught it neither to call "last card" nor when a needless draw pays.
        legal = [encoding.index(action) for action in view.plays or view.legal]
        scores = features(encoding, encoding.observe(view), legal) @ self.weights
        return encoding.action(legal[scores.argmax()])
