"""Time used, from a check or a tournament to those who read it."""

from dataclasses import replace

import pytest

from crazy8_arena.cli.render.games import show_logs
from crazy8_arena.cli.render.output import Format
from crazy8_arena.service.bots.trial import _time_warning
from crazy8_sdk.client.results import TimeUsed
from support.hosting import hosting

QUICK = TimeUsed(300, 5, 20, 30, 1950, 100, 2000)


@pytest.mark.parametrize(
    ("used", "words"),
    [
        ({"mean_ms": 90}, "most of its time"),
        ({"mean_ms": 120}, "it will run out of time"),
        ({"longest_ms": 1500, "lowest_reserve_ms": 500}, "its reserve fell to 500 of 2,000 ms"),
    ],
)
def test_a_bot_that_uses_most_of_its_clock_is_warned(used, words):
    assert words in _time_warning(replace(QUICK, **used))
    assert _time_warning(QUICK) is None


def test_logs_count_every_choice_of_every_heat(local_arena, capsys):
    arena, client = local_arena
    client.run(bots=["saver", "random"], variants=["classic", "quick"], deals=12, deals_per_match=6).wait()
    logs = [client.logs(bot) for bot in ("saver", "random")]
    assert sum(its.time.choices for its in logs) == sum(match.asked for match in arena.store.matches.of(1))
    used = logs[0].time
    assert 0 < used.p99_ms <= used.longest_ms and used.lowest_reserve_ms < used.reserve_ms == 2000
    show_logs(logs[0], Format.TABLE)
    assert f"Time for {used.choices} choices: mean" in capsys.readouterr().out


def test_the_ladder_adds_up_its_rounds(tmp_path, sandbox):
    with hosting(tmp_path) as host:
        ann = host.client("ann")
        submission = ann.submit(host.bot("mine"))
        assert submission.verdict.time.choices > 0
        host.arena.pick_up_work()
        first, *_ = host.wait_for_rounds(1)
        assert ann.logs("mine", "ladder").time.choices >= ann.logs("mine", first.id).time.choices > 0
