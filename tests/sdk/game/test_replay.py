"""Stored games, rebuilt. One tournament of real bots serves all, with a house rule and a bot that faults."""

import copy
import hashlib
import pickle
import random

import pytest

from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Options
from crazy8_sdk import ArenaError, Client, Game
from support.bots import write_bot

# Its note is a digest of all that it was shown, and its choice.
WITNESS = """
if self.rng.random() < 0.03:
    raise RuntimeError("planted")
action = self.rng.choice(view.plays or view.legal)
self.note(hashlib.md5(repr((view, view.history, view.new_events, action)).encode()).hexdigest())
return action
"""
HOUSE = {"hand_size": 12, "must_play": False, "pick_up": {"2": 2}}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay")
    bot = write_bot(folder / "witness.py", WITNESS, top="import hashlib")
    with running_arena(folder / "data", Options(workers=1)) as (_, socket), Client(f"unix:{socket}", "") as client:
        tournament = client.run(
            bots=[bot, "random"], rules={"house": HOUSE}, variants=["house", "countdown"], deals=4, seed=1
        ).wait()
        yield tournament, [client.game(game.game) for game in tournament.games()]


@pytest.fixture(params=["with its seed", "before the seed is out"])
def records(played, request):
    hidden = () if request.param == "with its seed" else ("seed",)
    return [{field: value for field, value in record.items() if field not in hidden} for record in played[1]]


def test_a_game_ends_as_it_was_recorded(records):
    assert 0 < sum(bool(record["faults"]) for record in records) < len(records)
    for record in records:
        game = Game.from_record(record)
        assert (game.over, game.move, list(game.places)) == (True, record["moves"], record["places"])
        assert game.history[-1].points == tuple(record["rounds"][-1]["points"])
        assert Game.from_record(record, move=record["moves"]).places == game.places


def test_a_game_stops_at_any_move_and_plays_on_with_others(records):
    rng = random.Random(1)
    for record in records[::3]:
        whole = Game.from_record(record).history
        for view, action in list(Game.decisions(record))[::40]:
            game = pickle.loads(pickle.dumps(Game.from_record(record, move=view.move)))
            assert (repr(game.view()), game.view().history) == (repr(view), view.history)
            same = game.copy()
            same.apply(action)
            assert same.history == whole[: len(same.history)]
            while not game.over:
                game.apply(rng.choice(game.plays or game.legal))


def test_the_stock_is_the_true_one_once_the_seed_is_known(played):
    record = played[1][-1]
    dealt = Game("countdown", seed=record["seed"], deal=record["deal"])
    assert Game.from_record(record, move=0).stock_cards == dealt.stock_cards


def test_decisions_are_exactly_what_the_bot_saw_and_chose(played):
    tournament, records = played
    seen = [
        hashlib.md5(repr((view, view.history, view.new_events, action)).encode()).hexdigest()
        for view, action in tournament.decisions(bot="Witness@1")
    ]
    assert seen == [note["text"] for record in records for note in record["notes"]]
    assert len(seen) > 100


def test_decisions_can_be_narrowed(played):
    tournament, records = played
    wanted = [repr(pair) for record in records if record["variant"] == "house" for pair in Game.decisions(record)]
    assert [repr(pair) for pair in tournament.decisions(variant="House", players=2)] == wanted
    assert {view.seat for view, _ in Game.decisions(records[0], seat=1)} == {1}
    with pytest.raises(ArenaError, match="did you mean"):
        tournament.decisions(bot="witnes")
    with pytest.raises(ValueError, match="seat must be from 0 to 1, not 2"):
        next(Game.decisions(records[0], seat=2))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda record: record.pop("rounds"), "lacks the field 'rounds'"),
        (lambda record: record.update(rounds=7), "wrong form"),
        (lambda record: record.update(format=99), "newer release.*format 99"),
        (lambda record: record["rules"].update(trumps=2), "trumps.*upgrade"),
        (lambda record: record["rounds"][0]["events"].pop(), "altered.*round 0"),
    ],
)
def test_a_damaged_record_is_refused(records, change, complaint):
    change(record := copy.deepcopy(records[0]))
    with pytest.raises(ValueError, match=complaint):
        Game.from_record(record)


def test_wrong_arguments_are_named(played):
    record = played[1][0]
    for move in (-1, record["moves"] + 1, "3", 1.5, True):
        with pytest.raises(ValueError, match=f"move must be from 0 to {record['moves']}"):
            Game.from_record(record, move=move)
    with pytest.raises(TypeError, match=r"Client\.game"):
        Game.from_record("t1-g0")
