"""A bot's margin over a baseline, in tournaments simulated from known skills."""

import numpy as np
import pytest

from crazy8_arena.ratings import rate
from support.simulated_results import by_bot, names, round_robin

SKILLS = 25 + np.array([0, 0.4, -1.0])


def margins(rng, deals):
    return [row.margin for row in by_bot(rate(names(3), round_robin(rng, SKILLS, deals), baseline=0).overall)]


def test_intervals_hold_the_true_margin():
    rng = np.random.default_rng(1)
    trials = [margins(rng, 100) for _ in range(150)]
    held = [m[bot].interval[0] < SKILLS[bot] - SKILLS[0] < m[bot].interval[1] for m in trials for bot in (1, 2)]
    assert np.mean(held) == pytest.approx(0.95, abs=0.035)


def test_the_advised_deals_settle_a_margin_four_times_in_five():
    rng = np.random.default_rng(2)
    pilot = margins(rng, 400)[1]
    deals = round(400 * pilot.growth * (pilot.lead / (SKILLS[1] - SKILLS[0])) ** 2)
    assert np.mean([margins(rng, deals)[1].interval[0] > 0 for _ in range(100)]) == pytest.approx(0.8, abs=0.11)
