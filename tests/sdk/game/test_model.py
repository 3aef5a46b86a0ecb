import copy
import random
import subprocess
import sys

import pytest

from crazy8_sdk import Action, Game, IllegalActionError, Rules
from crazy8_sdk.game.engine import State
from support.games import cards, make, positions, record, staged


@pytest.mark.parametrize("action", [Action.play("KS"), Action.play("8H"), Action.draw(), "3C", 0, None, []])
def test_an_illegal_action_is_refused_and_changes_nothing(action):
    game = staged("classic", "3C 8H KS | 4D", "9C", "5D")
    with pytest.raises(IllegalActionError, match=r"is not legal: seat 0 can choose from \[<play 3C>, <play 8H naming"):
        game.apply(action)
    assert (game.move, game.counts) == (0, (3, 1))


@pytest.mark.parametrize("preset", ["basic", "whot", "colours"])
@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
def test_an_action_may_be_written_in_any_letter_case(preset, case):
    for action in Game(preset)._state.table.actions:
        if action.card:
            assert Action.play(case(str(action.card)), action.suit and case(action.suit), action.call) == action
        elif action.suit:
            assert Action.name_suit(case(action.suit)) == action


def test_a_finished_game():
    game = staged("classic", "3C | 4D", "9C")
    with pytest.raises(ValueError, match="not over"):
        game.result(0)
    make(game, "3C")
    assert (game.over, game.legal, game.plays, game.result(0).won, game.result(1).place) == (True, (), (), True, 2)
    with pytest.raises(IllegalActionError, match="the game is over"):
        game.apply(Action.draw())


@pytest.mark.parametrize("clone", [Game.copy, copy.copy, copy.deepcopy])
def test_a_copy_is_independent_and_meets_the_same_cards(clone):
    game = Game(Rules(scoring="penalties", must_play=False, move_limit=150, target=5000, round_limit=2))
    twin, before = clone(game), repr(game)
    assert all(getattr(twin._state, name) == getattr(game._state, name) for name in State.__slots__)
    list(positions(twin, random.Random(1), eagerness=0))
    assert (repr(game), game.move, len(game.history)) == (before, 0, 1)
    list(positions(game, random.Random(1), eagerness=0))
    assert record(game) == record(twin)


def test_round_places():
    assert Game("points").round_places == ()
    assert make(staged("colours-500", "3-red | 0-blue | 5-red", "9-red"), "3-red").round_places == (1, 2, 3)
    assert make(staged("points", "KS | 4D | 4H", "9C"), "pass pass pass").round_places == (3, 1, 1)


def test_a_view_stays_as_it_was_and_new_events_add_up_to_the_history():
    game = Game("points", 3)
    views = [(view := game.view(1), repr(view), view.history) for _ in positions(game, random.Random(1))]
    assert all((repr(view), view.history) == (text, history) for view, text, history in views)
    assert tuple(event for view, _, _ in views for event in view.new_events) == views[-1][2]


def test_a_peek_takes_no_events_from_the_next_view():
    game, heard = Game("action", 3), ()
    for _ in positions(game, random.Random(1)):
        peek = game.view(1, peek=True)
        assert heard + peek.new_events == peek.history == game.copy().view(1).history
        if game.move % 3 == 2:
            heard += game.view(1).new_events
            assert heard == peek.history


def test_wilds_and_points_are_by_seat():
    game, five = staged("countdown", "5H KS | 4D", "9C", scores=(5, 8)), cards("5D")[0]
    for asked in (game, game.view()):
        assert [(asked.is_wild(five, seat), asked.points(five, seat)) for seat in (0, 1)] == [(True, 50), (False, 5)]


@pytest.mark.parametrize("seat", [-1, 2])
def test_a_seat_that_the_table_lacks(seat):
    with pytest.raises(ValueError, match="seat must be from 0 to 1"):
        Game().view(seat)


def test_importing_the_sdk_is_light():
    heavy = "numpy", "grpc", "google.protobuf", "pettingzoo"
    script = f"""if True:
        import sys, crazy8_sdk
        assert "crazy8_sdk.game.engine" not in sys.modules
        import crazy8_sdk.testing
        assert crazy8_sdk.Game and not set({heavy}) & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True)
