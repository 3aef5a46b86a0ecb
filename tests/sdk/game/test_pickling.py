"""Games, views and results survive pickling and copying, and a pickled view holds nothing hidden."""

import copy
import math
import pickle
import random
import time

import pytest

from crazy8_sdk import Bot, Game, Play, View
from crazy8_sdk.rl import Encoding
from crazy8_sdk.serving.session import Session
from crazy8_sdk.testing import position
from crazy8_sdk.v1 import bot_pb2
from crazy8_sdk.wire import describe_table, write_event
from support.games import dealt, make, positions, random_games

PROPERTIES = [name for name, member in vars(View).items() if isinstance(member, property) and name != "time_left"]


def pickled(thing, protocol=None):
    return pickle.loads(pickle.dumps(thing, protocol))


def shown(view):
    return {name: getattr(view, name) for name in PROPERTIES}


def played_out(game):
    for _ in positions(game, random.Random(1)):
        pass
    return game.history, game.places, game.scores


def over_the_wire(view):
    """The same view, as a bot in the arena is given it."""
    table, given = view._viewpoint.table, []

    class Keeper(Bot):
        def choose(self, view):
            given.append(view)

    events = [write_event(event, table.deck, view.seat) for event in view.history]
    turn = bot_pb2.Turn(**view._facts._asdict() | {"hand": list(view._facts.hand)}, events=events)
    setup = describe_table(table, view.seat)
    setup.reserve_ms = 60_000
    list(Session(Keeper, setup).answer(bot_pb2.Batch(turns=[turn], time_left_ms=60_000)))
    return given[0]


@pytest.mark.parametrize("seed", range(30))
def test_everything_comes_back_the_same(seed):
    ((game, rng),) = random_games(seed, 1)
    protocol, views = seed % (pickle.HIGHEST_PROTOCOL + 1), []
    for _ in positions(game, rng):
        if game.move % 41 == 0:
            views += [game.view(), game.view(0, peek=True), over_the_wire(game.view(peek=True))]
            for original in (game.copy(), Game.sample(views[-1], rng)):
                views.append(original.view())
                assert played_out(pickled(original, protocol)) == played_out(original)
    for view in views:
        assert shown(pickled(view, protocol)) == shown(copy.copy(view)) == shown(copy.deepcopy(view)) == shown(view)
    assert pickled(game.result(1), protocol) == copy.deepcopy(game.result(1)) == game.result(1)
    assert pickled(game).places == game.places


def test_a_pickled_position_can_be_sampled_and_encoded():
    view = position("8S 4C", "5C", rules="countdown", scores=[4, 2], starter="9C", history=[Play(1, "5C")])
    twin = pickled(view)
    assert (shown(twin), twin.time_left) == (shown(view), math.inf)
    assert Game.sample(twin, random.Random(1)).hand(1) == Game.sample(view, random.Random(1)).hand(1)
    assert pickled(Encoding.of(view)).observe(twin).tolist() == Encoding.of(view).observe(view).tolist()


@pytest.mark.parametrize("moves_since", ["", "4C draw"])
def test_the_bytes_of_a_view_depend_on_no_hidden_card_and_no_later_move(moves_since):
    one = make(dealt("classic", "3C 4C KS | 5D 6D 7D", "9C 2H QC JS"), "3C draw draw QC")
    other = make(dealt("classic", "3C 4C KS | 9H JH KH", "9C AD QC 10D"), "3C draw draw QC")
    kept = other.view()
    make(other, moves_since).view(0)
    assert pickle.dumps(one.view()) == pickle.dumps(kept)


def test_the_clock_of_a_pickled_view_runs_on(monkeypatch):
    view = pickled(over_the_wire(Game().view()))
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 20)
    assert 0 < view.time_left <= 40
    monkeypatch.setattr(time, "time", lambda: now + 61)
    assert view.time_left == 0
