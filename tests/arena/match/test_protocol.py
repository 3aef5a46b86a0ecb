"""Bots that speak the protocol themselves, well and badly."""

import pytest

from support.matches import play, sample


def test_the_shortest_bot_gets_one_turn_at_a_time_and_plays_the_same_games(bots):
    shortest = bots.raw("""
        yield greeting()
        for request in requests:
            assert len(request.batch.turns) <= 1
            for turn in request.batch.turns:
                yield answers(0)
    """)
    result = play(shortest, sample("random"), rules="action")
    assert not result.faults
    assert result.records == play(bots.python(), sample("random"), rules="action").records


def test_a_batch_may_be_answered_in_parts_and_every_game_is_reported_over(bots):
    bot = bots.raw("""
        yield greeting(max_batch=7)
        seeded = set()
        for request in requests:
            assert len(request.batch.turns) <= 7
            for message in (*request.batch.turns, *request.batch.results):
                assert message.HasField("seed") == (message.game not in seeded)
                seeded.add(message.game)
            for result in request.batch.results:
                print(result.game, *result.places)
            for turn in request.batch.turns:
                yield answers(len(turn.legal) - 1)
    """)
    result = play(sample("random"), bot, sample("saver"))
    assert not result.faults
    told = sorted(tuple(map(int, line.split())) for line in result.logs[1].splitlines())
    assert told == [(game, *result.places[3 * game : 3 * game + 3]) for game in range(20)]


@pytest.mark.parametrize(
    ("reply", "kind", "detail"),
    [
        ("yield answers(99)", "illegal", "chose 99"),
        ("yield answers(-1)", "illegal", "chose -1"),
        ("yield answers(0, 0, 0)", "illegal", "sent 3 answers to 1 turns"),
        ("yield answers(0, problems=[pb.Problem(detail='gave up'), pb.Problem(answer=9)])", "error", "gave up"),
        ("raise ValueError('in the handler')", "crash", "in the handler"),
        ("return", "crash", "ended its stream"),
        ("while True: yield answers(results_read=9)", "timeout", "ran out of time"),
    ],
)
def test_a_breach_of_the_protocol_is_a_fault(bots, reply, kind, detail):
    bot = bots.raw(f"""
        yield greeting()
        for request in requests:
            if request.batch.turns:
                {reply}
    """)
    result = play(bot, sample("random"), deals=1, move_ms=50, reserve_ms=600)
    assert [(fault.seat, fault.kind) for fault in result.faults] == [(0, kind)]
    assert detail in result.faults[0].detail


def test_a_bot_must_greet(bots):
    result = play(bots.raw("yield answers(0)"), sample("random"), deals=0)
    assert "did not answer the setup with a greeting" in result.start_errors[0]
