"""The sequential test, by seeded simulation, looking at the same moments as a comparison."""

from collections import Counter
from functools import reduce

import numpy as np
import pytest

from crazy8_arena.compare.sequence import Sequence, verdict
from crazy8_arena.tournament.formats.comparison import StagedSchedule


def verdicts(values, chances, runs, margin=0.0, deals=10_000, shift=0.0):
    lengths = [len(stage[0][0].deals) for stage in StagedSchedule(2, ("any",), (2,), deals, 2500).stages("")]
    rng, found = np.random.default_rng(1), Counter()
    for _ in range(runs):
        sequence = Sequence()
        for length in lengths:
            sequence.add(np.repeat(np.array(values) + shift, rng.multinomial(length, chances)))
            radius = sequence.radius()
            if (said := verdict(sequence.mean - radius, sequence.mean + radius, margin)) != "undecided":
                break
        found[said] += 1
    return found


@pytest.mark.parametrize(
    ("values", "chances"),
    [
        pytest.param([-0.5, 0, 0.5], [0.25, 0.5, 0.25], id="unlike bots"),
        pytest.param([-0.5, 0, 0.5], [0.01, 0.98, 0.01], id="bots that seldom differ"),
        pytest.param([-1, 0, 1], [0.3, 0.4, 0.3], id="against a field"),
        pytest.param([-1, 0.05], [1 / 21, 20 / 21], id="rare disasters and many small gains"),
        pytest.param(np.arange(-10, 11) / 10, reduce(np.convolve, [[0.3, 0.4, 0.3]] * 10), id="ten tables' own deals"),
        pytest.param(
            0.05 - 1.05 * np.arange(5) / 4, reduce(np.convolve, [[20 / 21, 1 / 21]] * 4), id="disasters at four tables"
        ),
    ],
)
def test_equal_bots_are_called_different_at_most_one_time_in_twenty(values, chances):
    found = verdicts(values, chances, runs=1000)
    assert found["better"] + found["worse"] <= 50


def test_a_difference_as_large_as_the_margin_is_seldom_called_equal():
    """Not even when it comes from rare deals, and the first hundreds may show no difference at all."""
    for values, chances in (([0, 1], [0.99, 0.01]), ([-0.5, 0, 0.5], [0.09, 0.8, 0.11])):
        assert verdicts(values, chances, runs=400, margin=0.01)["equal"] <= 20


@pytest.mark.parametrize(("shift", "expected"), [(0.02, "better"), (-0.02, "worse"), (0, "equal")])
def test_it_finds_two_points_and_finds_none(shift, expected):
    assert verdicts([-0.5, 0, 0.5], [0.08, 0.84, 0.08], runs=100, margin=0.01, shift=shift)[expected] >= 90


def test_a_few_deals_decide_nothing():
    for deals in range(6):
        sequence = Sequence()
        sequence.add(np.ones(deals))
        assert sequence.radius() > 1
