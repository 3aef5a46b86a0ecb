import hashlib
import itertools
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.tournament.schedule import Schedule
from crazy8_arena.tournament.seating import choose_tables, circles


@pytest.mark.parametrize("size", range(2, 9))
def test_everyone_follows_everyone_equally_often(size):
    follows = Counter((circle[seat - 1], circle[seat]) for circle in circles(size) for seat in range(size))
    assert set(follows) == set(itertools.permutations(range(size), 2))
    assert len(set(follows.values())) == 1


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.integers(2, 8), st.integers(0, 2), st.integers(1, 40), st.integers(1, 15), st.integers(0, 2))
def test_every_bot_at_a_table_plays_every_deal_from_every_seat(size, spare, deals, per_match, challengers):
    bots = size + spare + max(0, challengers - 1)
    schedule = Schedule(bots, ("a", "b"), (size,), deals, per_match, gauntlet=tuple(range(challengers)))
    matches = list(schedule.matches("seed"))

    sittings = Counter(
        (match.variant, frozenset(match.seating), deal, seat, bot)
        for match in matches
        for deal in match.deals
        for seat, bot in enumerate(match.seating)
    )
    assert set(sittings.values()) == {1}
    assert len(sittings) == 2 * schedule.table_count(size) * deals * size * size == schedule.games * size
    assert [match.number for match in matches] == list(range(schedule.match_count))
    starts = [0, *itertools.accumulate(len(match.deals) for match in matches)]
    assert [match.first_game for match in matches] == starts[:-1]
    assert all(0 < len(match.deals) <= per_match for match in matches)
    assert not challengers or all(sum(bot < challengers for bot in match.seating) == 1 for match in matches)


@pytest.mark.parametrize(("bots", "size", "count"), [(12, 4, 30), (20, 2, 19), (20, 2, 60), (9, 8, 5), (40, 5, 10)])
def test_a_sample_of_tables_is_balanced_and_links_everyone(bots, size, count):
    tables = choose_tables(range(bots), size, count, "seed")
    assert len(set(tables)) == count
    appearances = Counter(bot for table in tables for bot in table)
    assert len(appearances) == bots
    assert max(appearances.values()) - min(appearances.values()) <= 1
    linked = set(tables[0])
    for table in tables * count:
        linked |= set(table) if linked & set(table) else set()
    assert len(linked) == bots


def test_a_sample_may_be_nearly_everything():
    assert len(set(choose_tables(range(9), 4, 125, "seed"))) == 125
    assert len(choose_tables(range(5), 2, 1000, "seed")) == 10


def test_the_released_schedule_never_changes():
    schedules = [Schedule(9, ("a", "b"), (2, 3, 4), 50, 7, 12), Schedule(7, ("a",), (2, 6), 23, 2, 3, (1, 4))]
    listed = repr([match[:5] for schedule in schedules for match in schedule.matches("seed")])
    assert hashlib.sha256(listed.encode()).hexdigest()[:16] == "fc224480bdceed6e"


@pytest.mark.parametrize(
    ("schedule", "kind", "message"),
    [
        (Schedule(3, ("a",), (2, 4), 10, 10), BadInput, "a table of 4 needs at least 4 bots, but there are only 3"),
        (Schedule(10, ("a",), (2,), 10, 10, tables=4), BadInput, "set tables to at least 9"),
        (Schedule(500, ("a",), (8,), 10, 10), OverLimit, "the limit is 20,000,000"),
        (Schedule(2, ("a",), (2,), 1_000_000, 1), OverLimit, "2,000,000 matches, and the limit is 200,000"),
    ],
)
def test_an_impossible_schedule_is_refused_without_being_built(schedule, kind, message):
    with pytest.raises(kind, match=message):
        schedule.check()
