"""Learn the weights of bot.py by self-play at two-seat classic, with REINFORCE."""

import numpy as np
from bot import WEIGHTS, features

from crazy8_sdk.rl import env

table = env("classic", players=2)
weights = np.zeros(3)
rng = np.random.default_rng(1)

for game in range(1500):
    table.reset(seed=game)
    gradients = {agent: np.zeros(3) for agent in table.agents}
    for agent in table.agent_iter():
        seen, reward, over, _, _ = table.last()
        if over:
            weights += 0.05 * reward * gradients[agent]
            table.step(None)
            continue
        legal = np.flatnonzero(seen["action_mask"])
        rows = features(table.encoding, seen["observation"], legal)
        odds = np.exp(rows @ weights)
        chances = odds / odds.sum()
        choice = rng.choice(len(legal), p=chances)
        gradients[agent] += rows[choice] - chances @ rows
        table.step(legal[choice])

np.save(WEIGHTS, weights)
print("weights:", weights.round(2))
