"""What the two environments share: the space of observations, and the reward."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from gymnasium import spaces

from crazy8_sdk.rl.encoding import Encoding


def observation_space(encoding: Encoding) -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(0, 1, (encoding.size,), np.float32),
        action_mask=spaces.Box(0, 1, (len(encoding.actions),), np.int8),
    )


@lru_cache(maxsize=4096)
def rewards_for(places: tuple[int, ...]) -> tuple[float, ...]:
    """By seat, from 1 for beating everyone to -1 for losing to everyone; they sum to 0."""
    return tuple(sum((place < other) - (place > other) for other in places) / (len(places) - 1) for place in places)
