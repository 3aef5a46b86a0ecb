"""Whether a tie was won by luck."""

import itertools
import math
import random

import pytest

from crazy8_arena.tournament.tie import chance_of_lead
from support.knockouts import favourite, simulated


@pytest.mark.parametrize("leads", [[], [2], [2] * 6, [2, -2, 1, 0, 4, 2, 2], [-1, -3, -2, 0, 1]])
def test_the_chance_is_the_share_of_all_ways_that_the_deals_could_have_gone(leads):
    ways = [abs(sum(way)) for way in itertools.product(*((lead, -lead) for lead in leads))]
    assert chance_of_lead(leads) == sum(way >= abs(sum(leads)) for way in ways) / len(ways)


def test_many_deals_are_approximated_closely():
    exact = 2 * sum(math.comb(300, won) for won in range(167, 301)) / 2**300
    assert chance_of_lead([2] * 167 + [-2] * 133 + [0] * 500) == pytest.approx(exact, abs=0.001)


def test_a_deal_counts_once_however_many_games_it_has():
    few, enough = (simulated(2, favourite, tuple("abcd"), deals=deals).knockout.ties[0] for deals in (5, 6))
    assert (few.wins, few.within_luck, enough.within_luck) == ((40, 0), True, False)


def test_about_one_tie_in_twenty_between_equals_is_called_clear():
    rng = random.Random(1)
    chances = [chance_of_lead(rng.choices([-2, -1, 0, 1, 2], [5, 1, 8, 1, 5], k=500)) for _ in range(2000)]
    assert 0.035 < sum(chance <= 0.05 for chance in chances) / len(chances) < 0.06
