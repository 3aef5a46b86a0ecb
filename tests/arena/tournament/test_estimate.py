import itertools
import time

import pytest

from crazy8_arena.errors import BadInput
from crazy8_arena.match.job import Pace
from crazy8_arena.tournament.config import TournamentConfig, read_config
from crazy8_arena.tournament.estimate import Work, usual_game, work
from crazy8_arena.tournament.fitting import Cost, fit
from crazy8_arena.tournament.schedule import Schedule, sized
from crazy8_sdk import Rules

RULES = {"classic": Rules()}
QUICK, SLOW = Pace(0, 0.1, None), Pace(0.08, 0.1, None)


def schedule(bots, deals, tables=None, gauntlet=(), same_deals=False):
    return sized(Schedule(bots, ("classic",), (2,), deals, 1, tables, gauntlet), same_deals=same_deals)


@pytest.mark.parametrize(("gauntlet", "its_games"), [((), 2 * 15 * 50), ((0,), 2 * 15 * 50), ((1,), 2 * 50)])
def test_a_slow_bot_costs_its_own_choices(gauntlet, its_games):
    plan = schedule(16, 50, gauntlet=gauntlet)
    extra = work(plan, RULES, [SLOW] + [QUICK] * 15).total - work(plan, RULES, [QUICK] * 16).total
    assert extra == pytest.approx(its_games * usual_game(Rules(), 2).choices / 2 * 0.08)


@pytest.mark.parametrize(("same_deals", "starts"), [(False, 64), (True, 480)])
def test_every_start_is_counted(same_deals, starts):
    plan = schedule(16, 50, same_deals=same_deals)
    quick, heavy = (work(plan, RULES, [Pace(0, seconds, None)] * 16).starting for seconds in (0, 1))
    assert heavy - quick == pytest.approx(starts)


def test_other_work_counts_only_while_it_takes_turns():
    own = Work(playing=80, starting=20, longest_heat=10, heats=10)
    assert own.seconds(workers=2) == 50
    assert own.seconds(workers=100) == 10
    assert own.seconds(2, [Work(40, 0, 20, 2)]) == 70
    assert own.seconds(2, [Work(30_000, 0, 30, 1000)]) == 200


def fitted(paces, **settings):
    def cost(config):
        own = work(schedule(len(paces), config.deals, config.tables), RULES, paces)
        return Cost(own.seconds(2), own.starting / own.total)

    config = fit(read_config(TournamentConfig, {"bots": "all"} | settings), len(paces), cost)
    return config, cost(config)


def test_a_time_is_filled_with_all_tables_where_they_fit():
    config, cost = fitted([SLOW] * 16, time="30m")
    assert config.tables is None and config.deals > 1 and 0.7 * 1800 < cost.seconds <= 1800


def test_a_large_field_is_sampled_to_fit():
    config, cost = fitted([SLOW] * 120, time="10 min")
    assert 120 <= config.tables < 7140 and 0.5 * 600 < cost.seconds <= 600


def test_what_is_given_beside_a_time_is_kept():
    assert fitted([SLOW] * 16, time="1h", tables=30)[0].tables == 30
    config, cost = fitted([SLOW] * 16, time="1h", deals=50)
    assert config.deals == 50 and 16 <= config.tables < 120 and cost.seconds <= 3600


def test_too_short_a_time_says_what_the_least_would_take():
    with pytest.raises(BadInput, match=r"does not fit in 5 seconds; the least would take about \d+ seconds"):
        fitted([SLOW] * 16, time="5s")


@pytest.mark.parametrize(
    ("text", "seconds"), [("90s", 90), ("30M", 1800), ("1h30m", 5400), ("1.5 hours", 5400), ("1 day 2 mins", 86_520)]
)
def test_times_as_people_write_them(text, seconds):
    assert read_config(TournamentConfig, {"bots": "all", "time": text}).time == seconds


@pytest.mark.parametrize("text", [30, "30", "0m", "-5m", "5ms", "1h30", "1:30", "soon", "1,5h"])
def test_a_time_that_could_be_misread_is_refused(text):
    with pytest.raises(BadInput, match="time: write a length of time with its unit"):
        read_config(TournamentConfig, {"bots": "all", "time": text})


def test_a_time_needs_something_to_choose():
    with pytest.raises(BadInput, match="leave out at least one"):
        read_config(TournamentConfig, {"bots": "all", "time": "1h", "deals": 5, "tables": 5})


@pytest.mark.parametrize("tick", [0, 1000])
def test_a_coarse_cpu_clock_gives_neither_no_time_nor_a_whole_tick(monkeypatch, tick):
    monkeypatch.setattr(time, "thread_time", itertools.count(0, tick).__next__)
    game = usual_game.__wrapped__(Rules(), 2)
    assert 0 < game.engine_seconds / game.moves < 0.1
