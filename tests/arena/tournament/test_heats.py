"""What holds of the heats of every format, and of schedule format 2."""

import hashlib
from collections import Counter, defaultdict

import pytest

from crazy8_arena.tournament.formats.comparison import Comparison
from crazy8_arena.tournament.formats.round_robin import RoundRobin
from crazy8_arena.tournament.heats import processes
from support.schedules import arranged, random_schedule


def tables_of(schedule):
    return {frozenset(match.seating) for match in schedule.matches("seed")}


@pytest.mark.parametrize("seed", range(120))
def test_no_process_meets_a_deal_twice_and_every_deal_is_mirrored(seed):
    schedule = random_schedule(seed)
    heats, limits = list(schedule.heats_for("seed")), schedule.heats
    for heat in heats:
        met = Counter((place, deal) for match in heat for place in enumerate(match.seating) for deal in match.deals)
        assert set(met.values()) == {1}
        assert len({(match.variant, len(match.seating)) for match in heat}) == 1
        assert len(heat) == 1 or processes(heat) <= limits.processes
        assert len(heat) == 1 or sum(len(match.deals) for match in heat) <= limits.games

    matches = [match for heat in heats for match in heat]
    assert [match.number for match in matches] == list(range(schedule.match_count))
    assert [game for match in matches for game in match.games] == list(range(schedule.games))
    seated, tables = defaultdict(list), defaultdict(set)
    subtracted = {*(schedule.gauntlet if schedule.paired else ()), *getattr(schedule, "trial_entrants", ())}
    for match in matches:
        for deal in match.deals:
            seated[frozenset(match.seating), deal] += enumerate(match.seating)
            tables[deal].add(frozenset(match.seating) - subtracted)
    assert all(len(set(places)) == len(places) == len(table) ** 2 for (table, _), places in seated.items())
    assert not limits or {len(sharing) for sharing in tables.values()} == {1}


@pytest.mark.parametrize("format", [RoundRobin, Comparison])
def test_those_who_are_to_be_subtracted_get_the_same_deals_against_the_same_opponents(format):
    matches = list(arranged(format, 7, gauntlet=(0, 1), players=3, deals=60).matches("seed"))
    first, second = (
        {(tuple(-1 if at == bot else at for at in m.seating), m.deals) for m in matches if bot in m.seating}
        for bot in (0, 1)
    )
    assert first == second


def test_the_first_table_keeps_its_deals_and_two_bots_their_games():
    own, same = (arranged(RoundRobin, 5, players=3, deals=40, same_deals=same) for same in (False, True))
    first, kept = ({(m.seating, m.deals) for m in s.matches("seed") if max(m.seating) == 2} for s in (own, same))
    assert first == kept
    own, same = (arranged(RoundRobin, 2, deals=3000, same_deals=same) for same in (False, True))
    assert list(own.heats_for("seed")) == list(same.heats_for("seed"))


@pytest.mark.parametrize(
    ("bots", "settings", "heats", "starts"),
    [
        (16, {"deals": 50}, 4, 64),
        (6, {"deals": 30, "players": 4}, 2, 42),
        (4, {"deals": 5000, "players": 4}, 4, 40),
        (16, {"deals": 500}, 56, 240),
        (200, {"deals": 20}, 289, 6800),
        (16, {"deals": 50, "deals_per_match": 50}, 240, 480),
    ],
)
def test_a_class_takes_few_starts_but_long_work_feeds_many_workers(bots, settings, heats, starts):
    made = list(arranged(RoundRobin, bots, **settings).heats_for("seed"))
    assert (len(made), sum(map(processes, made))) == (heats, starts)


@pytest.mark.parametrize(
    ("bots", "size", "count"), [(16, 4, 100), (60, 2, 600), (30, 3, 300), (9, 4, 125), (40, 4, 20)]
)
def test_a_sample_is_balanced_links_everyone_and_falls_into_heats(bots, size, count):
    schedule = arranged(RoundRobin, bots, players=size, tables=count, deals=12)
    tables = tables_of(schedule)
    appearances = Counter(bot for table in tables for bot in table)
    assert (len(tables), len(appearances)) == (count, bots)
    assert max(appearances.values()) - min(appearances.values()) <= 1
    linked = {0}
    for _ in range(bots):
        linked = linked.union(*(table for table in tables if table & linked))
    assert len(linked) == bots
    assert sum(map(processes, schedule.heats_for("seed"))) < schedule.match_count * size / (5 if count > bots else 2)


def test_an_unfinished_tournament_is_even():
    schedule, games = arranged(RoundRobin, 96, deals=20), Counter()
    for heat in schedule.heats_for("seed"):
        games.update(bot for match in heat for bot in match.seating for _ in match.deals)
        assert max(games.values()) - min(games[bot] for bot in range(96)) <= 0.3 * 95 * 40


def test_format_2_never_changes():
    listed = repr(
        [
            [match[:5] for match in schedule.matches("seed")] + list(map(len, schedule.heats_for("seed")))
            for schedule in (
                arranged(RoundRobin, 27, players=[2, 3], deals=9),
                arranged(RoundRobin, 20, players=[2, 4, 6], deals=700, tables=70),
                arranged(RoundRobin, 30, gauntlet=(1, 4), players=[2, 4], deals=12, tables=50),
                arranged(RoundRobin, 30, gauntlet=(1, 4, 5), paired=False, deals=12),
                arranged(Comparison, 9, players=[2, 4], deals=300),
            )
        ]
    )
    assert hashlib.sha256(listed.encode()).hexdigest()[:16] == "1ddd942bf37bd4f5"
