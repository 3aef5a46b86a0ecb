"""Time used: its arithmetic, and what real bots are seen to take. Sleeping only sets a floor, whatever the load."""

import pytest

from crazy8_arena.match.job import TimeControl, one_match
from crazy8_arena.match.referee import play_heat
from crazy8_arena.match.timing import Timing, together
from crazy8_sdk import Rules
from support.matches import sample


def summary(*messages):
    timing = Timing()
    for message in messages:
        timing.add(*message)
    return timing.summary(100, 2000)


def test_choices_that_arrive_together_share_their_time():
    used = summary((990, 0.990), (9, 0.450), (1, 0.700))
    assert (used.choices, used.mean_ms, used.longest_ms) == (1000, 2.14, 700)
    assert used.p99_ms == pytest.approx(1, rel=0.02)
    assert summary((989, 0.989), (11, 0.550)).p99_ms == pytest.approx(50, rel=0.02)
    assert summary() is None


@pytest.mark.parametrize(
    ("choices", "slow", "longest"),
    [(101, [0.4], 400), (101, [4000.0], 500), (2, [0.001, 0.004], 400), (2, [0, 0], 250)],
)
def test_a_bots_own_word_only_divides_the_time_that_was_measured(choices, slow, longest):
    used = summary((choices, 0.5, slow))
    assert (used.choices, used.longest_ms) == (choices, longest)
    assert used.mean_ms == pytest.approx(500 / choices, abs=0.001)


def test_timings_add_up():
    parts = [Timing(lowest_reserve=1.5), Timing(lowest_reserve=0.7), Timing()]
    parts[0].add(10, 0.01)
    parts[1].add(1, 0.3)
    used = together(parts).summary(100, 2000)
    assert (used.choices, used.longest_ms, used.lowest_reserve_ms) == (11, 300, 700)


def timed(bot, **clock):
    job = one_match("classic", Rules(), "s", [bot, sample("random")], range(30), TimeControl(**clock))
    report = play_heat(job).seats[0]
    return report, report.timing.summary(job.clock.move_ms, job.clock.reserve_ms)


def test_one_slow_choice_is_found_in_a_batch_of_quick_ones(bots):
    choose = "if next(calls) == 12: time.sleep(0.6)\nreturn view.legal[0]"
    report, used = timed(bots.python(choose, "import itertools; calls = itertools.count()"), reserve_ms=60_000)
    assert used.choices == report.asked > 100
    assert used.longest_ms >= 500 and used.lowest_reserve_ms < 60_000
    assert used.p99_ms < used.longest_ms


def test_a_choice_that_runs_the_clock_out_counts(bots):
    choose = "if not os.path.exists('hung'): open('hung', 'w').close(); time.sleep(60)\nreturn view.legal[0]"
    _, used = timed(bots.python(choose), move_ms=50, reserve_ms=300)
    assert used.lowest_reserve_ms == 0 and used.longest_ms > 200
