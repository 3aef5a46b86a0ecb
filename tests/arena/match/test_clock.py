"""The clock's arithmetic, on simulated time."""

import pytest

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match import clock as module
from crazy8_arena.match.clock import Clock, OutOfTime


class Timed:
    """A bot on the default clock. `lost` is the share of its time that the meter reports; `share` is our own."""

    def __init__(self, monkeypatch, lost=0.0, share=1.0):
        self.now = 0.0
        self.clock = Clock(2, 0.1, lambda owed: None if lost is None else owed * lost, lambda: share)
        monkeypatch.setattr(module, "monotonic", lambda: self.now)

    def move(self, seconds, answers=1, times=1):
        for _ in range(times):
            ready = self.now + seconds

            def poll(timeout, ready=ready):
                self.now = min(ready, self.now + timeout + 1e-4)
                return self.now >= ready or None

            self.clock.wait(poll)
            self.clock.answered(answers)


def test_answers_refill_the_reserve_up_to_its_size(monkeypatch):
    bot = Timed(monkeypatch)
    bot.move(1.5)
    assert bot.clock.left == pytest.approx(0.6)
    bot.move(0.1, times=100)
    assert bot.clock.left == pytest.approx(0.6)
    bot.move(0.05, answers=500)
    assert bot.clock.left == 2


@pytest.mark.parametrize(("seconds", "answers", "end"), [(100, 1, 2), (0.2, 1, 4), (0.01, 0, 2)])
def test_hanging_slow_and_empty_answers_run_out(monkeypatch, seconds, answers, end):
    bot = Timed(monkeypatch)
    with pytest.raises(OutOfTime):
        bot.move(seconds, answers, times=1000)
    assert bot.now == pytest.approx(end, abs=0.21)


def test_a_host_that_stands_still_costs_one_slice(monkeypatch):
    bot = Timed(monkeypatch)

    def suspended(_):
        bot.now += 3600
        return True

    bot.clock.wait(suspended)
    assert bot.clock.left > 1.89


@pytest.mark.parametrize("lost", [0.75, None])
def test_on_a_quarter_of_a_core_only_the_slow_run_out(monkeypatch, lost):
    honest = Timed(monkeypatch, lost, share=0.25)
    honest.move(4 * 0.05, times=2000)
    slow = Timed(monkeypatch, lost, share=0.25)
    with pytest.raises(OutOfTime):
        slow.move(4 * 0.15, times=2000)


def test_a_bot_that_cannot_be_watched_gets_nothing_back_on_a_quiet_host(monkeypatch):
    bot = Timed(monkeypatch, lost=None, share=0.7)
    with pytest.raises(OutOfTime):
        bot.move(100)
    assert bot.now == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("lost", [0.98, None])
def test_past_the_bound_an_overloaded_host_replays_the_match(monkeypatch, lost):
    bot = Timed(monkeypatch, lost, share=0.02)
    with pytest.raises(ArenaFailure, match="too busy"):
        bot.move(1000)
    assert bot.now == pytest.approx(22, abs=0.5)


@pytest.mark.parametrize("seconds", [1000, 15])
def test_pretending_to_be_starved_ends_in_a_time_out(monkeypatch, seconds):
    bot = Timed(monkeypatch, lost=1, share=0.5)
    with pytest.raises(OutOfTime):
        bot.move(seconds, times=1000)
    assert bot.now < 25


def test_a_lap_includes_time_that_was_given_back(monkeypatch):
    bot = Timed(monkeypatch, lost=0.25)
    bot.move(0.8)
    assert bot.clock.lap() == pytest.approx(0.8, abs=0.01)
    assert bot.clock.lap() == 0
