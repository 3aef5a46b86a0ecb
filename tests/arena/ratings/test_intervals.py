"""Intervals come from whole deals, and admit what the games cannot tell."""

from dataclasses import replace

import numpy as np
import pytest

from crazy8_arena.ratings import rate
from crazy8_arena.ratings.intervals import student
from support.simulated_results import block, by_bot, mus, names, record, round_robin

pytestmark = pytest.mark.filterwarnings("error")


def width(interval):
    return interval[1] - interval[0]


def widths(table):
    return np.array([(width(row.mu_interval), width(row.win_rate_interval)) for row in by_bot(table)])


@pytest.mark.parametrize("seats", [2, 3])
def test_intervals_match_refitting_on_resampled_deals(seats):
    rng = np.random.default_rng(seats)
    games = round_robin(rng, [24, 25, 25.5, 27], 300, seats=seats, style=0.3)
    refits = []
    for _ in range(200):
        drawn = rng.integers(300, size=300)
        table = rate(names(4), [replace(b, places=b.places[drawn]) for b in games]).overall
        refits.append([(row.mu, row.win_rate) for row in by_bot(table)])
    assert widths(rate(names(4), games).overall) == pytest.approx(2 * 1.96 * np.std(refits, axis=0), rel=0.15)


def test_playing_the_same_deals_again_adds_no_certainty():
    games = round_robin(np.random.default_rng(0), [24, 25, 26], 500)
    once = rate(names(3), games).overall
    repeated = rate(names(3), games * 4).overall
    fresh = rate(names(3), [replace(b, deal_set=i) for i in range(4) for b in games]).overall
    assert (once.deals, repeated.deals, fresh.deals) == (500, 500, 2000)
    assert widths(repeated) == pytest.approx(widths(once), rel=0.02)
    assert widths(fresh) == pytest.approx(widths(once) / 2, rel=0.02)
    assert repeated.rows[0].sigma == pytest.approx(once.rows[0].sigma / 2, rel=0.01)


def test_luck_that_mirroring_cancels_narrows_the_intervals():
    rng = np.random.default_rng(0)
    mirrored = rate(names(2), round_robin(rng, [25, 25], 2000, cards=0.95)).overall
    independent = rate(names(2), round_robin(rng, [25, 25], 2000, cards=0)).overall
    assert (widths(mirrored) < 0.6 * widths(independent)).all()


def test_a_mean_of_pools_is_more_certain_than_each():
    games = round_robin(np.random.default_rng(0), [24, 25, 26], 500)
    standings = rate(names(3), [replace(b, variant=variant) for variant in "abcd" for b in games])
    assert widths(standings.overall) == pytest.approx(widths(standings.divisions["a", 2]) / 2, rel=0.02)


@pytest.mark.parametrize(("deals", "given"), [(29, False), (30, True)])
def test_intervals_need_thirty_deals_however_many_games(deals, given):
    table = rate(names(6), round_robin(np.random.default_rng(0), [25] * 6, deals)).overall
    intervals = [i for r in table.rows for i in (r.mu_interval, r.win_rate_interval, r.rank_interval)]
    intervals += [duel.interval for duel in table.head_to_head]
    assert {interval is not None for interval in intervals} == {given}
    assert not any(row.provisional for row in table.rows)


def test_each_bot_and_pair_counts_its_own_deals():
    games = [record(0, 1, 50, 50), record(1, 2, 5, 5, deal_set=1)]
    table = rate(names(3), games).overall
    assert [row.mu_interval is not None for row in by_bot(table)] == [True, True, False]
    assert {(d.bot, d.opponent) for d in table.head_to_head if d.interval} == {(0, 1), (1, 0)}


def test_bots_that_cannot_be_told_apart_share_a_range_of_ranks():
    games = round_robin(np.random.default_rng(1), [30, 25, 25, 25, 20], 300)
    rows = by_bot(rate(names(5), games).overall)
    assert [row.rank_interval for row in rows] == [(1, 1), (2, 4), (2, 4), (2, 4), (5, 5)]


def test_groups_that_never_met_cannot_be_ranked_against_each_other():
    rows = by_bot(rate(names(4), [record(0, 1, 7000, 3000), record(2, 3, 6000, 4000, deal_set=1)]).overall)
    assert [row.rank_interval for row in rows] == [(1, 3), (2, 4), (1, 3), (2, 4)]
    assert all(width(row.mu_interval) > 15 for row in rows)


def test_one_deal_between_two_groups_leaves_them_in_doubt():
    bridge = [block(seating, [1, 2], deal_set=2) for seating in [(1, 2), (2, 1)]]
    games = [record(0, 1, 7000, 3000), record(2, 3, 6000, 4000, deal_set=1), *bridge]
    assert all(width(row.mu_interval) > 8 for row in rate(names(4), games).overall.rows)


def test_a_clean_sweep_leaves_room_for_a_loss():
    table = rate(names(2), [block((0, 1), [[1, 2]] * 100), block((1, 0), [[2, 1]] * 100)]).overall
    winner, loser = table.rows
    assert winner.win_rate_interval == pytest.approx((0.96, 1), abs=0.005)
    assert loser.win_rate_interval == pytest.approx((0, 0.04), abs=0.005)
    assert width(winner.mu_interval) > 4
    assert (winner.rank_interval, loser.rank_interval) == ((1, 1), (2, 2))


def test_bots_that_have_played_alike_may_still_differ_a_little():
    table = rate(names(2), [block(seating, [[1, 2]] * 100) for seating in [(0, 1), (1, 0)]]).overall
    for row in table.rows:
        assert row.win_rate_interval == pytest.approx((0.49, 0.51), abs=0.001)
        assert 0.1 < width(row.mu_interval) < 0.3
        assert row.rank_interval == (1, 2)


def test_variants_of_one_deal_each_are_not_taken_as_certain():
    rng = np.random.default_rng(0)
    single = [b for v in range(40) for b in round_robin(rng, [25] * 6, 1, cards=0, variant=str(v))]
    together = [replace(b, variant="classic", first_deal=int(b.variant)) for b in single]
    ratio = widths(rate(names(6), single).overall) / widths(rate(names(6), together).overall)
    assert ratio.mean(axis=0) == pytest.approx([1, 1], abs=0.1)


def test_retired_and_provisional_bots_do_not_blur_the_field():
    field = round_robin(np.random.default_rng(0), [24, 25, 26], 2000)
    others = [
        record(0, 3, 2, 2, deal_set=1),
        record(3, 4, 500, 400, deal_set=2),
        record(1, 5, 2, 0, deal_set=3),
    ]
    alone = rate(names(3), field).overall
    ladder = rate(names(6), field + others, ranked=[0, 1, 2, 5]).overall
    assert [width(row.mu_interval) for row in by_bot(ladder)[:3]] == pytest.approx(widths(alone)[:, 0], rel=0.02)
    assert np.diff(mus(ladder)[:3]) == pytest.approx(np.diff(mus(alone)), abs=0.01)


@pytest.mark.parametrize(
    ("miss", "freedom", "printed"),
    [
        (0.05, 3, 3.182),
        (0.05, 9, 2.262),
        (0.05, 29, 2.045),
        (0.05, 10**7, 1.960),
        (0.001, 4, 8.610),
        (0.001, 10, 4.587),
    ],
)
def test_students_t_matches_its_tables(miss, freedom, printed):
    assert student(miss, np.array(freedom + 1.0)) == pytest.approx(printed, rel=0.011 if freedom < 5 else 0.001)
