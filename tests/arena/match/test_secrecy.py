"""Nothing in the stream that a bot receives depends on a hidden card."""

import random

import pytest

from crazy8_arena.match import referee
from crazy8_arena.match.connection import Connection
from crazy8_arena.match.job import HeatJob, Sitting
from crazy8_arena.match.referee import play_heat
from crazy8_arena.tournament.formats.registry import FORMATS
from crazy8_sdk.game import log
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import table_for
from crazy8_sdk.game.visibility import as_seen_by
from crazy8_sdk.v1 import bot_pb2
from support.games import random_variant
from support.matches import play
from support.schedules import arranged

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


def stream_to(place, monkeypatch, job, shuffles):
    """Every request that one bot's process in one seat is sent, without its clock, and the heat's results."""
    sent, send, ordered = {}, Connection.send, sorted({at for its in job.sittings for at in enumerate(its.seating)})

    def record(connection, request):
        sent.setdefault(connection, []).append(bot_pb2.PlayRequest.FromString(request))
        send(connection, request)

    with monkeypatch.context() as patch:
        patch.setattr(Connection, "send", record)
        patch.setattr(Deals, "shuffle", lambda _, deal: shuffles[deal])
        patch.setattr(referee, "MOST_OPEN_GAMES", 12)  # so that games open as others end
        results = play_heat(job).matches
    assert not any(result.faults for result in results)
    stream = list(sent.values())[ordered.index(place)]
    for request in stream[1:]:
        request.batch.time_left_ms = 0
    return stream, results


def compare_streams(bots, monkeypatch, rules, sittings, rng):
    """The process's own games follow a script. All others, which may have the same cards, go their own way."""
    players = len(sittings[0].seating)
    table, deals = table_for(rules, players), Deals("test", "test", players)
    seat, bot = rng.choice(list(enumerate(rng.choice(sittings).seating)))
    shuffles = {deal: deals.shuffle(deal) for sitting in sittings for deal in sitting.deals}
    others, scripts = dict(shuffles), {each: {} for sitting in sittings for each in sitting.seating}
    for seating, deal in ((s.seating, deal) for s in sittings if s.seating[seat] == bot for deal in s.deals):
        actions = played_at_random(table, shuffles[deal], rng)
        others[deal] = with_hidden_cards_swapped(seat, table, shuffles[deal], actions, rng)
        for at, each in enumerate(seating):
            scripts[each][random.Random(deals.bot_seed(deal, at)).random()] = [str(table.actions[a]) for a in actions]

    def scripted(script):
        choose = """
            planned = (action for action in view.legal if self.script and str(action) == self.script[view.move])
            return next(planned, None) or random.SystemRandom().choice(view.plays or view.legal)
        """
        members = "def __init__(self):\n    self.script = SCRIPT.get(self.rng.random())"
        return bots.python(choose, f"import random\nSCRIPT = {script!r}", members)

    packages = {each: scripted(script) for each, script in scripts.items()}
    job = HeatJob("test", rules, "test", packages, tuple(sittings))
    stream, results = stream_to((seat, bot), monkeypatch, job, shuffles)
    other_stream, other_results = stream_to((seat, bot), monkeypatch, job, others)
    assert stream == other_stream
    return results, other_results


def one_sitting(players):
    return [Sitting(tuple(range(players)), range(DEALS))]


@pytest.mark.parametrize("players", [2, 4])
def test_a_bot_cannot_tell_a_forced_play_from_a_chosen_one(bots, monkeypatch, players):
    rules, rng = Rules.preset("quick"), random.Random(10 + players)
    (result,), (other,) = compare_streams(bots, monkeypatch, rules, one_sitting(players), rng)
    assert result.asked != other.asked, "the swaps must have changed whether some opponent had a choice"


@pytest.mark.parametrize("seed", range(8))
def test_the_stream_is_the_same_when_hidden_cards_are_swapped(bots, monkeypatch, seed):
    rng = random.Random(seed)
    rules, players = random_variant(rng)
    (result,), (other,) = compare_streams(bots, monkeypatch, rules.changed(move_limit=30), one_sitting(players), rng)
    assert result.records != other.records


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.NAME)
@pytest.mark.parametrize(("players", "gauntlet"), [(2, ()), (3, ()), (2, (0, 1))])
def test_so_it_is_in_a_heat_whatever_happens_in_its_other_matches(bots, monkeypatch, format, players, gauntlet):
    heat = max(arranged(format, 5, gauntlet, players=players, deals=8).heats_for("test"), key=len)
    sittings = [Sitting(match.seating, match.deals) for match in heat]
    results, others = compare_streams(bots, monkeypatch, Rules(move_limit=60), sittings, random.Random(players))
    assert len(heat) > 1
    assert [result.records for result in results] != [result.records for result in others]


def test_a_bot_is_started_without_the_seed(bots):
    spy = bots.python(top="print(dict(os.environ), sys.argv, sys.orig_argv, os.getcwd(), os.listdir())")
    seen = play(spy, spy, deals=1, seed="the-secret-seed").logs[0]
    assert "'PYTHONHASHSEED': '0'" in seen
    assert "the-secret-seed" not in seen
