"""The 95% intervals hold the truth about 95% of the time, in tournaments simulated from known skills.

For closer figures than the quick default gives, run this file with `RATINGS_TRIALS=2000` and `pytest -s`.
benchmarks/intervals.py has more cases, and real bots.
"""

import math
import os
from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pytest

from crazy8_arena.ratings import rate
from crazy8_arena.ratings.model import LUCK
from support.simulated_results import by_bot, names, round_robin

TRIALS = int(os.environ.get("RATINGS_TRIALS", "100"))
SKILLS = 25 + np.array([-0.9, -0.3, -0.25, 0.2, 0.3, 0.95])


def two_bots(rng, deals):
    return round_robin(rng, SKILLS[[0, 5]], deals, cards=0.8)


def ladder(rng, deals):
    """Versions come and go: each tournament holds three, one of them new."""
    fields = [(i, i + 1, i + 2) for i in range(4)]
    return [b for f in fields for b in round_robin(rng, SKILLS, deals, style=0.2, bots=f, deal_set=f[0])]


def three_variants(rng, deals):
    return [b for v in "abc" for b in round_robin(rng, SKILLS, deals, bots=(0, 3, 5), style=0.2, variant=v)]


# Each case: how it is played, on how many deals, and by whom.
CASES = {
    "2 bots, 30 deals": (two_bots, 30, SKILLS[[0, 5]]),
    "2 bots, 500 deals": (two_bots, 500, SKILLS[[0, 5]]),
    "6 bots, 30 deals": (lambda rng, n: round_robin(rng, SKILLS, n), 30, SKILLS),
    "6 bots, deals that suit some": (lambda rng, n: round_robin(rng, SKILLS, n, style=0.3), 200, SKILLS),
    "6 bots at 4 seats": (lambda rng, n: round_robin(rng, SKILLS, n, seats=4, style=0.2), 60, SKILLS),
    "6 bots at 6 seats": (lambda rng, n: round_robin(rng, SKILLS, n, seats=6), 40, SKILLS),
    "3 variants, 12 deals each": (three_variants, 12, SKILLS[[0, 3, 5]]),
    "ladder of 4 tournaments": (ladder, 40, SKILLS),
}


def inside(value, interval):
    return interval[0] <= value <= interval[1]


@pytest.mark.parametrize("case", CASES)
def test_intervals_cover_at_their_stated_rate(case):
    play, deals, skills = CASES[case]
    rng = np.random.default_rng(2)
    true_mu = skills - skills.mean() + 25
    true_rank = len(skills) - skills.argsort().argsort()
    hits = {"mu": [], "win rate": [], "score": [], "rank": []}
    trials = []
    for _ in range(TRIALS):
        table = rate(names(6), play(rng, deals)).overall
        rows = [row for row in by_bot(table) if row.games]
        skill = {row.bot: value for row, value in zip(rows, skills, strict=True)}
        luck = NormalDist(0, math.sqrt(2 * LUCK))
        hits["mu"] += map(inside, true_mu, [row.mu_interval for row in rows])
        hits["rank"] += map(inside, true_rank, [row.rank_interval for row in rows])
        hits["score"] += [inside(luck.cdf(skill[d.bot] - skill[d.opponent]), d.interval) for d in table.head_to_head]
        trials.append(rows)
    true_win_rate = np.mean([[row.win_rate for row in rows] for rows in trials], axis=0)
    for rows in trials:
        hits["win rate"] += map(inside, true_win_rate, [row.win_rate_interval for row in rows])

    covered = {what: np.mean(found) for what, found in hits.items()}
    print(f"\n{case}: " + ", ".join(f"{what} {share:.1%}" for what, share in covered.items()))
    # Two bots' intervals hit or miss together, so a trial is worth one observation; more bots give more.
    chance = 3 * math.sqrt(0.95 * 0.05 / (TRIALS * (len(skills) - 1)))
    assert covered.pop("rank") >= 0.95
    for what, share in covered.items():
        assert 0.945 - chance < share < 0.97 + chance, what


def few_large_deals(rng):
    """Bot 0 has played three deals at each of five tables, and thirty small ones."""
    shared = [b for b in round_robin(rng, SKILLS, 3, cards=0.2, style=0.7) if 0 in b.seating]
    small = round_robin(rng, SKILLS, 30, bots=(0, 1), deal_set=1)
    return shared * 4 + small + round_robin(rng, SKILLS, 200, bots=range(1, 6), deal_set=2)


def small_division(rng):
    few = round_robin(rng, SKILLS, 3, style=0.2)
    return round_robin(rng, SKILLS, 100) + [replace(b, variant="new") for b in few]


@pytest.mark.parametrize("play", [few_large_deals, small_division])
def test_a_rating_that_rests_on_a_few_deals_is_covered_though_there_are_many_others(play):
    rng, trials = np.random.default_rng(2), 2 * TRIALS
    rows = [by_bot(rate(names(6), play(rng)).overall)[0] for _ in range(trials)]
    true_win_rate = np.mean([row.win_rate for row in rows])
    assert np.mean([inside(SKILLS[0] - SKILLS.mean() + 25, row.mu_interval) for row in rows]) >= 0.93
    assert np.mean([inside(true_win_rate, row.win_rate_interval) for row in rows]) >= 0.93
