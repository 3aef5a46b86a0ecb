"""A bot's fault costs that bot one game, and its author learns why."""

import random

import pytest

from crazy8_arena.match.live import places_with_faults
from crazy8_arena.runners.log import LOG_LIMIT
from crazy8_sdk import Rules
from crazy8_sdk.game.shuffle import Deals
from support.matches import play, sample

SHORT_CLOCK = {"move_ms": 50, "reserve_ms": 600}


def in_games(games, misdeed, seat=0):
    """The parts of a bot that plays like the fallback, but misbehaves in these games."""
    marks = [random.Random(Deals("test", "test", 2).bot_seed(game, seat)).random() for game in games]
    return {
        "choose": f"if self.cursed:\n    {misdeed}\nreturn view.legal[0]",
        "members": f"def __init__(self):\n    self.cursed = self.rng.random() in {marks}",
    }


@pytest.mark.parametrize(
    ("misdeed", "kind", "detail"),
    [
        ("raise ValueError('my mistake')", "error", 'File "bot.py", line 10, in choose'),
        ("raise KeyboardInterrupt", "error", "KeyboardInterrupt"),
        ("raise MemoryError", "memory", "MemoryError"),
        ("return None", "illegal", "choose returned None, which is not an Action"),
        ("return view.hand[0]", "illegal", "which is not an Action"),
        ("return Action.take()", "illegal", "choose returned <take>; it must return one of view.legal"),
        ("sys.exit(3)", "crash", "exited with status 3"),
        ("print('last words'); os._exit(0)", "crash", "last words\nthe bot exited with status 0"),
        ("import ctypes; ctypes.string_at(0)", "crash", "line 10 in choose"),
        ("time.sleep(1000)", "timeout", "line 10, in choose"),
        ("while True: pass", "timeout", "ran out of time"),
    ],
)
def test_only_the_guilty_game_is_charged(bots, misdeed, kind, detail):
    opponent = sample("greedy")
    honest = play(bots.python(), opponent)
    result = play(bots.python(**in_games([4, 11], misdeed)), opponent, **SHORT_CLOCK)

    assert [(fault.game, fault.seat, fault.kind) for fault in result.faults] == [(4, 0, kind), (11, 0, kind)]
    assert detail in result.faults[0].detail
    assert result.records == honest.records
    expected = bytearray(honest.places)
    expected[8:10] = expected[22:24] = (2, 1)
    assert result.places == expected


def test_a_restarted_bot_is_given_the_history_of_its_open_games(bots):
    parts = in_games([3], "view.move > 8 and os._exit(1)")
    checking = "assert type(view.history[0]).__name__ == 'Deal' and view.discards[-1] == view.top\n"
    result = play(bots.python(checking + parts["choose"], members=parts["members"]), sample("random"))
    assert [(fault.game, fault.kind) for fault in result.faults] == [(3, "crash")]


def test_a_crash_that_does_not_recur_is_charged_to_the_first_unanswered_game(bots, tmp_path):
    once = tmp_path / "crashed"
    bot = bots.python(f"if not os.path.exists('{once}'):\n    open('{once}', 'w'); os._exit(1)\nreturn view.legal[0]")
    first_asked = play(bots.python("raise ValueError"), sample("random")).faults
    result = play(bot, sample("random"))
    assert [fault.kind for fault in result.faults] == ["crash"]
    assert result.faults[0].game == min(fault.game for fault in first_asked if fault.move == 0)


def test_past_its_restarts_a_bot_forfeits_the_rest(bots):
    result = play(sample("random"), bots.python("print('up'); os._exit(1)"), deals=100)
    assert result.logs[1].count("up") == 1 + 5 + 2
    assert {fault.seat for fault in result.faults} == {1}
    assert {fault.kind for fault in result.faults} == {"crash", "forfeit"}
    assert sum(fault.kind == "crash" for fault in result.faults) == 7
    assert result.places == bytes([1, 2] * 100)


def test_a_bot_that_never_starts_forfeits_every_game(bots):
    result = play(bots.python(top="import nothing_of_the_kind"), sample("random"), deals=5)
    assert "No module named 'nothing_of_the_kind'" in result.start_errors[0]
    assert [(fault.game, fault.kind) for fault in result.faults] == [(game, "forfeit") for game in range(5)]


def test_loading_is_on_the_start_clock(bots):
    assert not play(bots.python(top="time.sleep(1)"), sample("random"), reserve_ms=400).faults
    late = play(bots.python(top="time.sleep(1000)"), sample("random"), deals=0, start_s=1)
    assert "did not start within 1 s" in late.start_errors[0]


def test_a_flood_of_output_is_capped_and_is_no_fault(bots):
    result = play(bots.python(**in_games([2], "self.cursed = print('x' * 10_000_000, end='END')")), sample("random"))
    assert not result.faults
    assert len(result.logs[0]) < LOG_LIMIT + 100
    assert "bytes left out" in result.logs[0]
    assert result.logs[0].endswith("xEND")


def test_print_and_logging_are_kept(bots):
    top = "import logging\nlogging.getLogger('mine').info('loading')"
    choose = "print('héllo'); logging.info('chose'); sys.stderr.write('\\udcff'); return view.legal[0]"
    logs = play(bots.python(choose, top), sample("random"), deals=1).logs
    assert "loading" in logs[0] and "héllo" in logs[0] and "INFO:root:chose" in logs[0]
    assert logs[1] == ""


def test_an_honest_slow_bot_is_safe_at_any_batch_size(bots):
    # Its first batch, and the last results, each take several reserves to get through.
    slow = bots.python("time.sleep(0.004); return view.legal[0]", members="def game_over(self, _): time.sleep(0.004)")
    result = play(slow, sample("random"), deals=400, rules=Rules(move_limit=2, must_play=False), **SHORT_CLOCK)
    assert not result.faults


@pytest.mark.parametrize(
    ("places", "faulted", "expected"),
    [
        ((1, 2), [0], (2, 1)),
        ((1, 2), [1], (1, 2)),
        ((2, 1), [0, 1], (1, 1)),
        ((1, 2, 2, 4), [0], (4, 1, 1, 3)),
        ((1, 2, 3, 4), [0, 2], (3, 1, 3, 2)),
    ],
)
def test_those_at_fault_share_the_last_place(places, faulted, expected):
    assert places_with_faults(places, faulted) == expected
