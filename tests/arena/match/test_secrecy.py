"""Nothing in the stream that a bot receives depends on a hidden card."""

import contextlib
import random

import pytest

from crazy8_arena.errors import BadInput
from crazy8_arena.match import referee
from crazy8_arena.match.grpc.connection import GrpcConnection
from crazy8_arena.match.job import HeatJob, Sitting
from crazy8_arena.match.lines.connection import LinesConnection
from crazy8_arena.match.referee import play_heat
from crazy8_arena.match.seat import Crowded, Seat
from crazy8_arena.tournament.formats.registry import FORMATS
from crazy8_sdk.game import log
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import table_for
from crazy8_sdk.game.visibility import as_seen_by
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


class Grpc:
    @staticmethod
    def scripted(bots, table, script):
        """`script` has the actions of whole games, by seed. In other games the bot plays unpredictably."""
        by_mark = {random.Random(seed).random(): [str(table.actions[a]) for a in its] for seed, its in script.items()}
        choose = """
            planned = (action for action in view.legal if self.script and str(action) == self.script[view.move])
            return next(planned, None) or random.SystemRandom().choice(view.plays or view.legal)
        """
        members = "def __init__(self):\n    self.script = SCRIPT.get(self.rng.random())"
        return bots.python(choose, f"import random\nSCRIPT = {by_mark!r}", members)

    connection = GrpcConnection


class Lines:
    @staticmethod
    def scripted(bots, table, script):
        turn = """
            legal, planned = message["legal"], SCRIPT.get(message["seed"])
            plays = [action for action in legal if action["kind"] == "play"]
            reply(choice=legal.index(actions[planned[message["move"]]] if planned else random.choice(plays or legal)))
        """
        top = f"SCRIPT = { {seed % 2**53: actions for seed, actions in script.items()} }"
        return bots.lines(turn, top, setup="actions = message['actions']; reply(ready=True)")

    connection = LinesConnection


@pytest.fixture(params=[Grpc, Lines])
def protocol(request):
    return request.param


def stream_to(place, protocol, monkeypatch, job, shuffles):
    """All that one bot's process in one seat is sent, in its batches but without its clock, and the heat's results."""
    sent, connect, connections = {}, Seat.connect, {}
    send_setup, send = protocol.connection.send_setup, protocol.connection.send

    def record_setup(connection, setup):
        sent[connection] = [setup]
        send_setup(connection, setup)

    def record_place(seat):
        connect(seat)
        connections[seat.report.seat, seat.report.bot] = list(sent)[-1]

    def record(connection, results, turns, time_left):
        sent[connection].append((list(results), list(turns)))
        send(connection, results, turns, time_left)

    with monkeypatch.context() as patch:
        patch.setattr(Seat, "connect", record_place)
        patch.setattr(protocol.connection, "send_setup", record_setup)
        patch.setattr(protocol.connection, "send", record)
        patch.setattr(Deals, "shuffle", lambda _, deal: shuffles[deal])
        patch.setattr(referee, "MOST_OPEN_GAMES", 12)  # so that games open as others end
        results = play_heat(job).matches
    assert not any(result.faults for result in results)
    return sent[connections[place]], results


def compare_streams(bots, protocol, monkeypatch, rules, sittings, rng):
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
            scripts[each][deals.bot_seed(deal, at)] = actions
    packages = {each: protocol.scripted(bots, table, script) for each, script in scripts.items()}
    job = HeatJob("test", rules, "test", packages, tuple(sittings))
    stream, results = stream_to((seat, bot), protocol, monkeypatch, job, shuffles)
    other_stream, other_results = stream_to((seat, bot), protocol, monkeypatch, job, others)
    assert stream == other_stream
    return results, other_results


def one_sitting(players):
    return [Sitting(tuple(range(players)), range(DEALS))]


@pytest.mark.parametrize("players", [2, 4])
def test_a_bot_cannot_tell_a_forced_play_from_a_chosen_one(bots, protocol, monkeypatch, players):
    rules, rng = Rules.preset("quick"), random.Random(10 + players)
    (result,), (other,) = compare_streams(bots, protocol, monkeypatch, rules, one_sitting(players), rng)
    assert result.asked != other.asked, "the swaps must have changed whether some opponent had a choice"


def test_nor_when_games_are_set_aside_for_lack_of_memory(bots, monkeypatch):
    choose = Seat.choose

    def crowded_once(seat, games):
        choose(seat, games)
        if games[0].match.most_open > 3 and games[0].state.moves > 4:
            raise Crowded({games[0].match: 3})

    monkeypatch.setattr(Seat, "choose", crowded_once)
    (result,), (other,) = compare_streams(
        bots, Lines, monkeypatch, Rules.preset("quick"), one_sitting(2), random.Random(12)
    )
    assert result.asked != other.asked


def test_nor_whether_a_card_just_drawn_could_have_had_more(bots, monkeypatch):
    rules, rng = Rules(draw="one_then_play", multiples=True, hand_size=3), random.Random(1)
    (result,), (other,) = compare_streams(bots, Lines, monkeypatch, rules, one_sitting(2), rng)
    assert result.asked != other.asked


@pytest.mark.parametrize("seed", range(8))
def test_the_stream_is_the_same_when_hidden_cards_are_swapped(bots, protocol, monkeypatch, seed):
    rng = random.Random(seed)
    rules, players = random_variant(rng)
    (result,), (other,) = compare_streams(
        bots, protocol, monkeypatch, rules.changed(move_limit=30), one_sitting(players), rng
    )
    assert result.records != other.records


def formats_and_tables():
    """Each format for two, and in those of the other settings that it takes."""
    for format in FORMATS:
        yield pytest.param(format, 2, (), id=format.NAME)
        for players, gauntlet in [(3, ()), (2, (0, 1))]:
            with contextlib.suppress(BadInput):
                arranged(format, 5, gauntlet, players=players)
                yield pytest.param(format, players, gauntlet, id=f"{format.NAME}-{players}-{len(gauntlet)}")


@pytest.mark.parametrize(("format", "players", "gauntlet"), list(formats_and_tables()))
def test_so_it_is_in_a_heat_whatever_happens_in_its_other_matches(
    bots, protocol, monkeypatch, format, players, gauntlet
):
    heat = max(arranged(format, 5, gauntlet, players=players, deals=8).heats_for("test"), key=len)
    sittings = [Sitting(match.seating, match.deals) for match in heat]
    results, others = compare_streams(
        bots, protocol, monkeypatch, Rules(move_limit=60), sittings, random.Random(players)
    )
    assert len(heat) > 1 or not format.FORESEEN  # a knockout's ties share no process
    assert [result.records for result in results] != [result.records for result in others]


@pytest.mark.parametrize("kind", ["python", "lines"])
def test_a_bot_is_started_without_the_seed(bots, kind):
    spy = getattr(bots, kind)(top="print(dict(os.environ), sys.argv, sys.orig_argv, os.getcwd(), os.listdir())")
    seen = play(spy, spy, deals=1, seed="the-secret-seed").logs[0]
    assert "'PYTHONHASHSEED': '0'" in seen
    assert "the-secret-seed" not in seen
