"""What the tables hold, whatever the order and form in which results arrive."""

import json
import os
import subprocess
import sys
from collections import Counter
from dataclasses import asdict, replace
from itertools import permutations

import numpy as np
import pytest

from crazy8_arena.ratings import Ranking, Row, games, rate
from support.simulated_results import block, by_bot, mus, names, places_of, record, round_robin

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def mixed():
    """Nine bots in two variants, three table sizes and three deal sets, with many ties."""
    rng = np.random.default_rng(0)
    return [
        block(
            rng.choice(9, seats, replace=False).tolist(),
            places_of(rng.normal(0, 0.6, (rng.integers(1, 40), seats))),
            variant=str(rng.choice(["classic", "action"])),
            deal_set=int(rng.integers(3)),
            first_deal=int(rng.integers(60)),
            faults=tuple(rng.integers(2, size=seats).tolist()),
        )
        for seats in [2, 3, 8] * 20
    ]


def test_the_order_of_blocks_changes_nothing(mixed):
    shuffled = (mixed[i] for i in np.random.default_rng(1).permutation(len(mixed)))
    assert repr(rate(names(9), shuffled)) == repr(rate(names(9), mixed))


def test_the_order_of_seats_changes_nothing_even_in_ties(mixed):
    turned = [replace(b, seating=b.seating[::-1], places=b.places[:, ::-1], faults=b.faults[::-1]) for b in mixed]
    assert rate(names(9), turned) == rate(names(9), mixed)


def test_the_size_of_blocks_changes_nothing(mixed):
    heads = [replace(b, places=b.places[:7]) for b in mixed]
    tails = [replace(b, places=b.places[7:], first_deal=b.first_deal + 7, faults=(0,) * len(b.faults)) for b in mixed]
    assert rate(names(9), tails + heads) == rate(names(9), mixed)


def test_the_numbering_of_bots_changes_nothing(mixed):
    renumbered = [replace(b, seating=tuple(8 - bot for bot in b.seating)) for b in mixed]
    rows = rate(names(9)[::-1], renumbered).overall.rows
    assert tuple(replace(row, bot=8 - row.bot) for row in rows) == rate(names(9), mixed).overall.rows


def test_working_in_chunks_changes_nothing(mixed, monkeypatch):
    def figures(table):
        rows = [(row.mu, row.sigma, row.wins, *row.mu_interval, *row.win_rate_interval) for row in table.rows]
        return np.array(rows), table.head_to_head

    whole, duels = figures(rate(names(9), mixed).overall)
    monkeypatch.setattr(games, "CHUNK", 37)
    chunked, chunked_duels = figures(rate(names(9), mixed).overall)
    assert chunked == pytest.approx(whole, abs=1e-7)
    assert chunked_duels == duels


def test_counts_equal_those_of_a_plain_loop(mixed):
    count, deals = Counter(), set()
    for b in mixed:
        count.update({("faults", bot): faults for bot, faults in zip(b.seating, b.faults, strict=True)})
        for deal, places in enumerate(b.places.tolist(), b.first_deal):
            deals.add((b.deal_set, b.variant, len(places), deal))
            seats = list(zip(b.seating, places, strict=True))
            count.update(("games", bot) for bot, _ in seats)
            count.update(("wins", bot) for bot, place in seats if place == 1 < max(places))
            count.update((one, other, np.sign(q - p)) for (one, p), (other, q) in permutations(seats, 2))

    table = rate(names(9), mixed).overall
    assert (table.games, table.deals) == (sum(len(b.places) for b in mixed), len(deals))
    for row in table.rows:
        assert [row.games, row.wins, row.faults] == [count[key, row.bot] for key in ("games", "wins", "faults")]
        assert row.win_rate == row.wins / row.games
    assert [(d.bot, d.opponent) for d in table.head_to_head] == list(permutations([r.bot for r in table.rows], 2))
    for d in table.head_to_head:
        assert [d.ahead, d.tied, d.behind] == [count[d.bot, d.opponent, sign] for sign in (1, 0, -1)]
        assert d.score == (d.ahead + d.tied / 2) / d.games
        assert d.interval[0] < d.score < d.interval[1]


def test_outcomes_stay_distinct_among_hundreds_of_bots_at_eight_seats():
    # Eight seats of 512 bots take 72 bits: wrapping around at 64 would confuse the winners.
    last = list(range(504, 512))
    orders = [[winner, *last[1:]] for winner in range(504)] + [last[i:] + last[:i] for i in range(8)]
    outcomes = games.gather(names(512), [block(order, range(1, 9)) for order in orders]).outcomes
    assert outcomes.bots.T.tolist() == sorted(orders)


def test_a_shared_first_place_is_a_win_unless_everyone_shares_it():
    rows = by_bot(rate(names(3), [block((0, 1, 2), [[1, 1, 3], [1, 1, 1], [1, 2, 2]])]).overall)
    assert [row.wins for row in rows] == [2, 1, 0]


def test_tables_are_plain_means_of_their_pools(mixed):
    standings = rate(names(9), mixed)
    assert list(standings.divisions) == [(variant, seats) for variant in ("action", "classic") for seats in (2, 3, 8)]
    groups = [(standings.overall, list(standings.divisions))]
    groups += [(t, [(v, seats) for seats in (2, 3, 8)]) for v, t in standings.by_variant.items()]
    groups += [(t, [("action", seats), ("classic", seats)]) for seats, t in standings.by_players.items()]
    assert len(groups) == 6
    for table, divisions in groups:
        assert table.games == sum(standings.divisions[division].games for division in divisions)
        for row in table.rows:
            parts = [part for division in divisions if (part := by_bot(standings.divisions[division])[row.bot]).games]
            assert row.mu == pytest.approx(np.mean([part.mu for part in parts]))
            assert row.sigma == pytest.approx(np.linalg.norm([part.sigma for part in parts]) / len(parts))


def test_a_pool_that_a_bot_missed_does_not_count_for_it():
    standings = rate(names(3), [record(0, 1, 80, 20), record(1, 2, 50, 50, variant="action")])
    assert mus(standings.overall)[0] == mus(standings.divisions["classic", 2])[0] > 27
    assert standings.divisions["action", 2].rows[-1] == Row(0, 3, 25, 25 / 3, True, 0, 0, 0, 0, None, None, None)


def test_playing_more_does_not_raise_a_rank():
    rows = rate(names(3), [record(0, 1, 48_000, 52_000), record(2, 1, 33, 27, deal_set=1)]).overall.rows
    assert [row.bot for row in rows] == [2, 1, 0]
    assert rows[0].mu - 3 * rows[0].sigma < rows[2].mu - 3 * rows[2].sigma


@pytest.mark.parametrize(("wins", "order"), [(59, [0, 1, 2]), (60, [2, 0, 1])])
def test_a_bot_is_provisional_and_last_until_sixty_games(wins, order):
    rows = rate(names(3), [record(0, 1, 60, 40), record(2, 0, wins, 0, deal_set=1)]).overall.rows
    assert [(row.rank, row.bot) for row in rows] == list(enumerate(order, 1))
    assert [row.provisional for row in rows] == [False, False, wins < 60]
    assert [row.rank_interval is None for row in rows] == [False, False, wins < 60]


def test_a_bot_without_games_comes_after_one_that_has_lost_its_few():
    rows = rate(names(3), [record(0, 2, 20, 0)]).overall.rows
    assert [(row.rank, row.bot) for row in rows] == [(1, 0), (2, 2), (3, 1)]


def test_equal_records_are_listed_by_name():
    blocks = [block(seating, [[1, 2, 3]] * 40) for seating in permutations(range(3))]
    rows = rate(["c", "a", "b"], blocks).overall.rows
    assert [(row.bot, row.mu, row.rank_interval) for row in rows] == [(bot, 25, (1, 3)) for bot in (1, 2, 0)]


def test_unranked_bots_shape_the_fit_but_get_no_rows():
    blocks = round_robin(np.random.default_rng(0), [20, 30, 25, 35], 200)
    everyone, some = rate(names(5), blocks).overall, rate(names(5), blocks, ranked={4, 2, 1}).overall
    assert [(row.rank, row.bot, row.rank_interval) for row in some.rows] == [
        (1, 1, (1, 1)),
        (2, 2, (2, 2)),
        (3, 4, None),
    ]
    assert [(r.mu, r.games, r.wins) for r in by_bot(some)[:2]] == [
        (r.mu, r.games, r.wins) for r in by_bot(everyone)[1:3]
    ]
    assert some.head_to_head == tuple(d for d in everyone.head_to_head if {d.bot, d.opponent} == {1, 2})
    assert (some.games, some.deals) == (everyone.games, everyone.deals)


def test_a_bot_ranked_alone_is_measured_against_the_retired():
    blocks = [record(0, 1, 60, 40)]
    assert rate(names(2), blocks, ranked=[0]).overall.rows[0].mu_interval == pytest.approx(
        rate(names(2), blocks).overall.rows[0].mu_interval
    )
    assert rate(names(2), blocks, ranked=[]).overall == Ranking((), (), 100, 100)


def test_no_games_give_provisional_rows_and_no_pools():
    standings = rate(names(2), [block((0, 1), [])])
    assert [(row.mu, row.provisional, row.games) for row in standings.overall.rows] == [(25, True, 0)] * 2
    assert standings.divisions == standings.by_variant == standings.by_players == {}
    assert rate([], []).overall == Ranking((), (), 0, 0)


def test_deal_numbers_may_be_huge():
    far = [record(0, 1, 20, 20, deal_set=2**100, first_deal=first) for first in (0, 2**70, 2**70 + 30)]
    assert rate(names(2), far).overall.deals == 110


def test_results_hold_plain_numbers(mixed):
    def kinds(value):
        parts = value.values() if isinstance(value, dict) else value
        return set().union(*map(kinds, parts)) if isinstance(value, dict | tuple) else {type(value)}

    table = asdict(rate(names(10), mixed, ranked=np.arange(10)).overall)
    assert kinds(table) == {int, float, bool, type(None)}
    json.dumps(table, allow_nan=False)


@pytest.mark.parametrize(
    ("labels", "results", "ranked", "message"),
    [
        (["a", "b", "a"], [], None, "two bots are called 'a'"),
        (["a", "b"], [], [2], "cannot rank bot 2"),
        (["a", "b"], [block((0, 2), [1, 2])], None, "unknown bot"),
        (["a", "b"], [block((0, -1), [1, 2])], None, "unknown bot"),
        (["a", "b"], [block((0, 0), [1, 2])], None, "each once"),
        (["a", "b"], [block((0,), [1])], None, "two or more"),
        (["a", "b"], [block((0, 1), [0, 1])], None, "from 1 to 2"),
        (["a", "b"], [block((0, 1), [1, 3])], None, "from 1 to 2"),
        (["a", "b"], [block((0, 1), [1, 2], faults=(0,))], None, "needs 2 fault counts"),
        (["a", "b"], [replace(record(0, 1, 1, 1), places=np.ones(2, np.uint8))], None, "places of shape"),
    ],
)
def test_malformed_input_is_refused_with_its_cause(labels, results, ranked, message):
    with pytest.raises(ValueError, match=message):
        rate(labels, results, ranked=ranked)


def test_importing_is_light_and_silent_even_before_anything_is_compiled(tmp_path):
    script = """
import sys, numpy
sys.pycache_prefix = sys.argv[1]
from crazy8_arena.ratings import Block, rate
rate(["a", "b"], [Block("classic", (0, 1), 0, 0, numpy.array([[1, 2]] * 60, "uint8"), (0, 0))])
print(*{name.partition(".")[0] for name in sys.modules})
"""
    command = [sys.executable, "-W", "always", "-c", script, os.fspath(tmp_path)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    assert not {"scipy", "pandas", "crazy8_sdk"} & set(done.stdout.split())
