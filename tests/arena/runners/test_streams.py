"""Bots that speak lines, in a sandbox, in a container and as an image."""

from crazy8_arena.match.job import TimeControl
from crazy8_arena.runners.log import LOG_LIMIT
from support.containers import may_build
from support.probes import FIRST_LEGAL

pytestmark = may_build


def test_a_confined_bot_plays_the_same_games_and_hears_its_input_end(bench):
    top = """
        import atexit
        atexit.register(print, "the end")
        sys.stdin, sys.stdout = open("/dev/stdin"), open("/dev/stdout", "w")
    """
    result = bench.play(bench.speaker(top=top), deals=700)  # more than a pipe or a frame holds
    assert not result.faults
    assert result.logs[0] == "the end\n"
    assert result.records == bench.play(bench.files({"bot.py": FIRST_LEGAL}, entry="bot.py"), deals=700).records


def test_its_crash_a_flood_and_its_silence_each_cost_one_game(bench):
    turn = """
        if message["game"] == 1:
            sys.exit("last words")
        while message["game"] == 2:
            write(b"flood\\n" * 10_000)
        if message["game"] == 3:
            time.sleep(1000)
        reply(choice=0)
    """
    result = bench.play(bench.speaker(turn), deals=5, clock=TimeControl(start_s=60, reserve_ms=700))
    assert [(fault.game, fault.kind) for fault in result.faults] == [(1, "crash"), (2, "timeout"), (3, "timeout")]
    assert result.faults[0].detail == "last words\nthe bot exited with status 1"
    assert len(result.logs[0]) < LOG_LIMIT + 100
