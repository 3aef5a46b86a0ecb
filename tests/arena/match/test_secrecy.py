"""Nothing in the stream that a bot receives depends on a hidden card."""

import json
import random

import pytest

from crazy8_arena.match.connection import Connection
from crazy8_sdk.game import log
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import table_for
from crazy8_sdk.game.visibility import as_seen_by
from crazy8_sdk.v1 import bot_pb2
from support.games import random_variant
from support.matches import play

DEALS = 40


def played_at_random(table, shuffle, rng):
    state, actions = State(table, shuffle), []
    while state.legal:
        actions.append(rng.choice([action for action in state.legal if action >= table.first_play] or state.legal))
        state.step(actions[-1])
    return actions


def seen_from(seat, table, shuffle, actions):
    """The events as the seat sees them, or `None` if these moves cannot be made with these cards."""
    state = State(table, shuffle)
    for action in actions:
        if action not in state.legal:
            return None
        state.step(action)
    return [as_seen_by(log.decode(entry, table.deck), seat) for entry in state.log], state.legal


def with_hidden_cards_swapped(seat, table, shuffle, actions, rng):
    """Other first shuffles for each round, under which the same moves look the same from the seat."""
    seen, orders = seen_from(seat, table, shuffle, actions), {}

    def swapped(cards, round_number, number):
        return (number == 0 and orders.get(round_number)) or shuffle(cards, round_number, number)

    for _ in range(60):
        round_number = rng.choice([0, 0, 1])
        before = swapped(table.pack, round_number, 0)
        order = bytearray(before)
        # Late draws and the dealt hands hold the cards that are never shown.
        one, other = rng.randrange(len(order)), rng.randrange(table.players * table.hand_size)
        order[one], order[other] = order[other], order[one]
        orders[round_number] = bytes(order)
        if seen_from(seat, table, swapped, actions) != seen:
            orders[round_number] = before
    return swapped


def stream_to(seat, monkeypatch, bot, table, shuffles):
    """Every request that the seat is sent, without its clock, and how many turns the whole table was asked."""
    sent, send = {}, Connection.send

    def record(connection, request):
        sent.setdefault(connection, []).append(bot_pb2.PlayRequest.FromString(request))
        send(connection, request)

    with monkeypatch.context() as patch:
        patch.setattr(Connection, "send", record)
        patch.setattr(Deals, "shuffle", lambda _, deal: shuffles[deal])
        result = play(*[bot] * table.players, deals=DEALS, rules=table.rules)
    assert not result.faults
    (stream,) = [requests for requests in sent.values() if requests[0].setup.seat == seat]
    for request in stream[1:]:
        request.batch.time_left_ms = 0
    return stream, result


def compare_streams(bots, monkeypatch, rules, players, rng):
    table, deals, seat = table_for(rules, players), Deals("test", "test", players), rng.randrange(players)
    shuffles = [deals.shuffle(deal) for deal in range(DEALS)]
    games = [played_at_random(table, shuffle, rng) for shuffle in shuffles]
    others = [with_hidden_cards_swapped(seat, table, *game, rng) for game in zip(shuffles, games, strict=True)]
    script = {
        str(random.Random(deals.bot_seed(deal, at)).random()): [str(table.actions[action]) for action in actions]
        for deal, actions in enumerate(games)
        for at in range(players)
    }
    top = f"import json\nSCRIPT = json.loads({json.dumps(script)!r})"
    choose = "return next(action for action in view.legal if str(action) == self.script[view.move])"
    bot = bots.python(choose, top, "def __init__(self):\n    self.script = SCRIPT[str(self.rng.random())]")

    stream, result = stream_to(seat, monkeypatch, bot, table, shuffles)
    other_stream, other_result = stream_to(seat, monkeypatch, bot, table, others)
    assert stream == other_stream
    return result, other_result


@pytest.mark.parametrize("players", [2, 4])
def test_a_bot_cannot_tell_a_forced_play_from_a_chosen_one(bots, monkeypatch, players):
    result, other = compare_streams(bots, monkeypatch, Rules.preset("quick"), players, random.Random(players))
    assert result.asked != other.asked, "the swaps must have changed whether some opponent had a choice"


@pytest.mark.parametrize("seed", range(8))
def test_the_stream_is_the_same_when_hidden_cards_are_swapped(bots, monkeypatch, seed):
    rng = random.Random(seed)
    rules, players = random_variant(rng)
    result, other = compare_streams(bots, monkeypatch, rules.changed(move_limit=30), players, rng)
    assert result.records != other.records


def test_a_bot_is_started_without_the_seed(bots):
    spy = bots.python(top="print(dict(os.environ), sys.argv, sys.orig_argv, os.getcwd(), os.listdir())")
    seen = play(spy, spy, deals=1, seed="the-secret-seed").logs[0]
    assert "'PYTHONHASHSEED': '0'" in seen
    assert "the-secret-seed" not in seen
