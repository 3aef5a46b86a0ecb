"""The quick way of writing messages says what the plain way would, and the SDK reads it back."""

import random

import pytest

from crazy8_arena.match.grpc.encoding import GrpcEncoding, request
from crazy8_arena.match.messages import Messages
from crazy8_sdk import Bot
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import table_for
from crazy8_sdk.game.view import View
from crazy8_sdk.game.watcher import Watcher
from crazy8_sdk.serving.session import Session
from crazy8_sdk.v1 import bot_pb2
from crazy8_sdk.wire import describe_table
from support.games import random_variant

PROPERTIES = [name for name, member in vars(View).items() if isinstance(member, property) and name != "time_left"]


def everything_in(view):
    return {name: getattr(view, name) for name in PROPERTIES}


@pytest.mark.parametrize("seed", range(60))
def test_a_view_that_crossed_the_wire_equals_one_taken_from_the_game(seed):
    rng = random.Random(seed)
    table = table_for(*random_variant(rng))
    seat, received = rng.randrange(table.players), []

    class Keeper(Bot):
        def choose(self, view):
            received.append(view)
            return view.legal[0]

        def game_over(self, result):
            received.append(result)

    setup = describe_table(table, seat)
    setup.move_ms, setup.reserve_ms = 100, 2000
    session, writer = Session(Keeper, setup), Messages(table, seat, GrpcEncoding(table, seat))
    state = State(table, Deals("seed", "variant", table.players).shuffle(seed))
    watcher, heard, expected = Watcher(state, seat), 0, []

    def send(write):
        nonlocal heard
        piece, heard = write(300, state, heard, None if heard else 2**64 - 1), len(state.log)
        list(session.answer(bot_pb2.PlayRequest.FromString(request([piece], 2)).batch))

    while state.legal:
        if state.seat == seat and len(state.legal) > 1:
            send(writer.turn)
            expected.append(everything_in(watcher.view()))
        state.step(rng.choice(state.legal))
    send(writer.game_over)

    *views, result = received
    assert [everything_in(view) for view in views] == expected
    assert result == watcher.result()
