"""The search, on scores from a known function."""

import numpy as np
import pytest

from crazy8_arena.tune.ranges import Range
from crazy8_arena.tune.search import Search

RANGES = [
    Range("keep", 2, 0, 10, False, False),
    Range("depth", 1, 1, 6, True, False),
    Range("slip", 0.5, 0, 1, False, False),
]


def searched(ranges, rate, seed, generations=10, deals=100):
    search, rng = Search(ranges, 12, str(seed)), np.random.default_rng(seed)
    for _ in range(generations):
        trials = search.ask()
        assert all(each.holds(trial[each.name]) for trial in trials for each in ranges)
        search.tell(trials, np.array([rate(**trial) + 0.28 * rng.standard_normal(deals) for trial in trials]))
    return search.best()


def test_it_finds_nine_tenths_of_the_gain_through_the_noise_of_games():
    def rate(keep, depth, slip):
        return 0.13 * (1 - slip) * np.exp(-4 * ((keep - 7) / 10) ** 2 - 4 * ((depth - 4) / 5) ** 2)

    start = rate(2, 1, 0.5)
    shares = [(rate(**searched(RANGES, rate, seed)) - start) / (0.13 - start) for seed in range(8)]
    assert np.mean(shares) > 0.9


@pytest.mark.parametrize("deals", [1, 50])
def test_a_single_switch_survives_many_generations(deals):
    switch = [Range("on", 0, 0, 1, True, False)]
    assert searched(switch, lambda on: 0.5 * on, 1, generations=60, deals=deals) == {"on": 1}


def test_scores_that_are_all_alike_still_give_values():
    search = Search(RANGES, 12, "seed")
    search.tell(search.ask(), np.full((12, 5), 0.5))
    assert all(each.holds(search.best()[each.name]) for each in RANGES)


def test_it_follows_the_values_that_were_played_and_not_those_that_it_asked_for():
    played, scores = Search(RANGES, 12, "elsewhere").ask(), np.random.default_rng(1).random((12, 5))
    one, two = Search(RANGES, 12, "a"), Search(RANGES, 12, "b")
    assert one.ask() != two.ask()
    for search in (one, two):
        search.tell(played, scores)
    assert one.so_far() == two.so_far()


def test_values_are_short_and_whole_numbers_equally_likely():
    assert [RANGES[0].value(place) for place in (-1, 1 / 3, 2)] == [0, 3.33, 10]
    assert [RANGES[1].value((n + 0.5) / 12) for n in range(12)] == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6]
