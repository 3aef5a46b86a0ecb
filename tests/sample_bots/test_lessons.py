"""Each sample does what it says."""

from crazy8_sdk import Action, Draw, Play
from crazy8_sdk.testing import load_bot, play_game, position
from support.games import SAMPLES

Random, Greedy, Saver, Tracker, Search = (
    load_bot(SAMPLES / name / "bot.py") for name in ("random", "greedy", "saver", "tracker", "search")
)
DREW_ON_HEARTS = {"starter": "5H", "history": [Draw(1), Draw(1), Play(1, "5C")]}


def test_random_plays_if_it_can_and_calls():
    bot, view = Random(), position("3C 4C", "9C", rules="basic")
    assert {bot.choose(view) for _ in range(30)} == {Action.play("3C", call=True), Action.play("4C", call=True)}


def test_greedy_sheds_what_costs_most_in_the_variant():
    assert Greedy().choose(position("AC KC 7H", "9C")) == Action.play("KC")
    assert Greedy().choose(position("AC KC 7H", "9C", rules="mau-mau")) == Action.play("AC")


def test_saver_keeps_wilds_and_steers_to_its_long_suit():
    assert Saver().choose(position("8H KC 9S 4S", "9C")) == Action.play("9S")
    assert Saver().choose(position("8H KD 3S 4S", "9C")) == Action.play("8H", "S")
    assert Saver().choose(position("AC 8C 4S", "9C", rules="switch")) == Action.play("8C")


def test_every_sample_sheds_several_cards_when_it_can():
    view = position("KC KH 3D 4S", "9C", rules="countdown-action")
    for bot in (Random, Greedy, Saver, Tracker):
        assert {bot().choose(view) for _ in range(10)} == {Action.play("KC", more=True)}


def test_saver_cancels_a_pick_up_rather_than_take_it():
    assert Saver().choose(position("JH 3D 4S", "JS", pick_up=7, rules="switch-jacks")) == Action.play("JH")


def test_tracker_presses_a_suit_that_was_drawn_on():
    assert Tracker().choose(position("8S KD QD 4H", "5C")) == Action.play("8S", "D")
    assert Tracker().choose(position("8S KD QD 4H", "5C", **DREW_ON_HEARTS)) == Action.play("8S", "H")


def test_tracker_dumps_points_when_someone_is_nearly_out():
    assert Tracker().choose(position("8S 3C 4C", "5C", rules="penalties", counts=[3, 4])) == Action.play("4C")
    assert Tracker().choose(position("8S 3C 4C", "5C", rules="penalties", counts=[3, 1])) == Action.play("8S", "C")


def test_search_infers_from_draws():
    view = position("8S KD 4H", "5C", counts=[3, 2], **DREW_ON_HEARTS)
    assert Search().choose(view) == Action.play("8S", "H")


def test_search_finds_a_sure_win():
    view = position("QC QH 5H", "5C", rules="action", counts=[3, 1])
    assert Search().choose(view) == Action.play("QC")


def wins(bot, rival, deals):
    games = [(play_game([bot, rival][::way], "action", deal=deal), way) for deal in range(deals) for way in (1, -1)]
    return sum(game.places[::way][0] == 1 for game, way in games) / len(games)


def test_skill_shows():
    assert wins(Saver, Random, 300) > 0.55
    assert wins(Search, Random, 30) > 0.6
