import random

import pytest

from crazy8_arena.review import playouts
from crazy8_sdk import Action, Game
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.testing import position


def chances(view, actions, guesses):
    return playouts.chances(view, actions, guesses, random.Random(1))


def test_naming_the_suit_of_the_last_card_is_worth_more():
    view = position("8S 4D", "10C", counts=[2, 2])
    right, wrong, again = chances(view, [Action.play("8S", suit) for suit in "DCD"], 200).T
    assert right.mean() > wrong.mean() + 0.2
    assert (right == again).all()


def test_in_a_game_of_several_rounds_the_scores_count():
    leading, trailing = (position("3C", "5C", rules="penalties", scores=scores) for scores in ([0, 70], [95, 0]))
    assert chances(trailing, trailing.legal, 50).mean() < 0.4 < 0.8 < chances(leading, leading.legal, 50).mean()


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_can_be_played_out(preset):
    view = Game(preset, 3).view()
    found = chances(view, view.legal, 2)
    assert found.shape == (2, len(view.legal)) and ((found >= 0) & (found <= 1)).all()
