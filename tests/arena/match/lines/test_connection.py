"""Real bots that speak lines, well and badly."""

import threading
import time
import tracemalloc

import psutil
import pytest

from crazy8_arena.match.job import one_match
from crazy8_arena.match.seat import Seat
from crazy8_arena.runners.log import LOG_LIMIT
from crazy8_arena.runners.process.runner import ProcessRunner
from crazy8_sdk import Rules
from support.bots import lines_source
from support.matches import play, play_match, sample

SHORT_CLOCK = {"move_ms": 50, "reserve_ms": 500}
BRIEF_GAMES = Rules(move_limit=2, must_play=False)


def in_game(game, misdeed):
    return f"if message['game'] == {game}:\n    {misdeed}\nelse:\n    reply(choice=0)"


@pytest.mark.parametrize(("rules", "players"), [("classic", 2), ("action", 4), ("countdown", 3)])
def test_a_bot_that_plays_alike_over_either_protocol_gets_identical_games(bots, rules, players):
    over_grpc = bots.raw("""
        import random
        yield greeting(max_batch=100)
        rngs = {}
        for request in requests:
            for turn in request.batch.turns:
                rng = rngs.setdefault(turn.game, random.Random(turn.seed % 2**53 + setup.seed % 2**53))
                plays = sum(setup.actions[action].HasField("card") for action in turn.legal)
                yield answers(rng.randrange(plays or len(turn.legal)))
    """)
    turn = """
        rng = rngs.setdefault(message["game"], random.Random(message["seed"] + seed))
        plays = sum("card" in action for action in message["legal"])
        reply(choice=rng.randrange(plays or len(message["legal"])))
    """
    over_lines = bots.lines(turn, setup="rngs, seed = {}, message['seed']; reply(ready=True)")
    others = [sample("random")] * (players - 1)
    results = [play(*others, bot, rules=rules, deals=10) for bot in (over_grpc, over_lines)]
    assert not results[1].faults
    assert results[0].records == results[1].records


def test_notes_are_kept_other_output_is_logged_and_every_game_is_reported_over(bots):
    bot = bots.lines(
        "print(7); reply(choice=0, note=message['top'])", game_over="print('over', message['game'], *message['places'])"
    )
    result = play(sample("random"), bot)
    lines = result.logs[1].splitlines()
    assert not result.faults
    assert len(result.notes) == lines.count("7") > 0
    told = sorted(tuple(map(int, line.split()[1:])) for line in lines if line != "7")
    assert told == [(game, *result.places[2 * game : 2 * game + 2]) for game in range(20)]


@pytest.mark.parametrize(
    ("misdeed", "kind", "detail"),
    [
        ("reply(choice=99)", "illegal", "the bot chose 99, but the legal actions were 0 to"),
        ("reply(choice=-1)", "illegal", "the bot chose -1"),
        ("reply(choice='0')", "illegal", 'the bot chose "0", but a choice is a position'),
        ("reply(choice=0, problem='gave up')", "error", "gave up"),
        ("reply(choice=0, problem=' ')", "error", "did not say what"),
        ("print('last words'); os._exit(3)", "crash", "last words\nthe bot exited with status 3"),
        ("write(b'{\"choi'); os._exit(0)", "crash", 'status 0; it wrote `{"choi` without ending the line'),
        ("os.close(1); time.sleep(1000)", "crash", "it closed its stdout"),
        ("time.sleep(1000)", "timeout", "ran out of time"),
        ("while True: write(b'{\"choice\"\\n' * 9999)", "timeout", 'it wrote `{"choice"'),
        ("while True: write(b'x' * 99999)", "timeout", "it wrote a line of more than 1 MB"),
        ("while True: os.write(2, b'x' * 99999)", "timeout", "ran out of time"),
    ],
)
def test_only_the_guilty_game_is_charged(bots, misdeed, kind, detail):
    honest = play(bots.python(), sample("greedy"), deals=8)
    result = play(bots.lines(in_game(4, misdeed)), sample("greedy"), deals=8, **SHORT_CLOCK)
    assert [(fault.game, fault.seat, fault.kind) for fault in result.faults] == [(4, 0, kind)]
    assert detail in result.faults[0].detail
    assert result.records == honest.records
    assert len(result.logs[0]) < LOG_LIMIT + 100


@pytest.mark.parametrize(
    ("turn", "kind", "detail"),
    [
        ("pass", "timeout", "it left a turn unanswered or did not flush stdout"),
        ("unflushed.write('{\"choice\": 0}\\n')", "timeout", "did not flush stdout"),
        ("write(b'{\"choice\": 0}')", "timeout", 'it wrote `{"choice": 0}` without ending the line'),
        ("print(0)", "timeout", 'it wrote `0`, but a reply is a line of JSON like {"choice": 0}'),
        ("print({'choice': 0})", "timeout", "it wrote `{'choice': 0}`"),
        ("reply(card='8H')", "timeout", 'it wrote `{"card": "8H"}`'),
        ("write(b'{\"choice\": 0}\\n' * 2)", "illegal", "gave more answers than it had read turns"),
    ],
)
def test_a_fault_says_what_probably_happened(bots, turn, kind, detail):
    result = play(bots.lines(turn, "unflushed = open(1, 'w')"), sample("random"), deals=1, **SHORT_CLOCK)
    assert [fault.kind for fault in result.faults] == [kind]
    assert detail in result.faults[0].detail.splitlines()[-1]


@pytest.mark.parametrize(
    ("setup", "error"),
    [
        ("sys.stdin.read(); reply(ready=True)", "flush stdout without waiting for stdin to end"),
        ("print('READY')", 'it wrote `READY`, but a reply is a line of JSON like {"ready": true}'),
        ("reply(choice=0)", "answered the setup with a choice"),
    ],
)
def test_so_does_a_failure_to_start(bots, setup, error):
    assert error in play(bots.lines(setup=setup), sample("random"), deals=0, start_s=2).start_errors[0]


def test_a_bot_that_lacks_the_protocol_key_is_told_so(bots):
    result = play(bots.program(lines_source()), sample("random"), deals=0)
    assert 'needs protocol = "lines" in bot.toml' in result.start_errors[0]


def test_a_bot_that_stops_reading_forfeits_and_leaves_nothing_behind(bots):
    play(sample("random"), sample("random"), deals=1)
    before = threading.active_count(), psutil.Process().num_fds()
    deaf = bots.lines(setup="reply(ready=True); time.sleep(1000)")
    result = play(deaf, bots.lines(), deals=250, rules=BRIEF_GAMES, move_ms=50, reserve_ms=200)
    assert {fault.kind for fault in result.faults if fault.seat == 0} == {"timeout", "forfeit"}
    assert threading.active_count() <= before[0] and psutil.Process().num_fds() <= before[1]


def test_a_flood_is_no_fault_and_is_not_stored(bots):
    flood = "[write(b'x' * 1_000_000) for _ in range(100)]; print(); reply(choice=0)"
    tracemalloc.start()
    try:
        result = play(bots.lines(in_game(0, flood)), bots.lines(), deals=2, rules=BRIEF_GAMES, reserve_ms=60_000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert not result.faults
    assert "bytes left out" in result.logs[0]
    assert peak < 20_000_000


def test_a_restarted_bot_is_given_the_history_of_its_open_games(bots):
    turn = """
        if message["game"] not in seen:
            seen.add(message["game"])
            assert message["events"][0]["type"] == "deal"
        if message["game"] == 3 and message["move"] > 8:
            os._exit(1)
        reply(choice=0)
    """
    result = play(bots.lines(turn, "seen = set()"), sample("random"))
    assert [(fault.game, fault.kind) for fault in result.faults] == [(3, "crash")]


def test_an_honest_slow_bot_is_safe_however_far_ahead_the_arena_writes(bots):
    # Its first turns take several reserves to get through.
    slow = bots.lines("time.sleep(0.004); reply(choice=0)")
    assert not play(slow, sample("random"), deals=400, rules=BRIEF_GAMES, **SHORT_CLOCK).faults


def test_a_bot_does_not_pay_for_the_time_that_the_arena_spends_on_its_answers(bots, monkeypatch):
    apply, delays = Seat._apply, [0.7, 0.7]

    def slowly(*arguments):
        time.sleep(delays.pop() if delays else 0)
        apply(*arguments)

    monkeypatch.setattr(Seat, "_apply", slowly)
    talker = bots.lines("print('x' * 2000); reply(choice=0)")  # so that its pipe fills meanwhile
    assert not play(talker, talker, deals=400, rules=BRIEF_GAMES, **SHORT_CLOCK).faults


def test_the_portable_way_of_starting_bots_gives_the_same_games(bots, monkeypatch):
    seats = bots.lines(in_game(4, "os._exit(3)")), bots.lines()
    job = one_match("test", Rules(), "test", seats, range(8))
    usual = play_match(job)
    monkeypatch.setenv("ARENA_PORTABLE", "1")
    portable = play_match(job, runner=ProcessRunner())
    assert (portable.records, portable.faults) == (usual.records, usual.faults)
    assert [(fault.game, fault.kind) for fault in portable.faults] == [(4, "crash")]
