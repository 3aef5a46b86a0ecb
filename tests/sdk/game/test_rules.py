import json
import pickle
import random
import re
import runpy

import pytest

from crazy8_sdk import Card, Game, Rules, RulesError
from crazy8_sdk.game.describe import describe, summary
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.game.rules import SETTINGS
from support.games import REPOSITORY, other_value, random_variant


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"draws": "one"}, "unknown setting 'draws'; did you mean 'draw'?"),
        ({"draw": "until_playabel"}, "did you mean 'until_playable'?"),
        ({"deck": "tarot"}, "unknown deck value 'tarot'"),
        ({"decks": 5}, 'decks must be "auto" or a whole number from 1 to 4'),
        ({"hand_size": 0}, "hand_size must be"),
        ({"hand_size": 2.5}, "hand_size must be"),
        ({"hand_size": True}, "hand_size must be"),
        ({"move_limit": "auto"}, "move_limit must be a whole number"),
        ({"must_play": "maybe"}, "must_play must be true or false"),
        ({"deck": "short", "skip": [2]}, "skip names the rank 2, which the short deck lacks"),
        ({"pick_up": {"draw2": 2}}, "pick_up names the rank 'draw2'"),
        ({"pick_up": {"2": 0}}, "pick_up 2 must be a whole number"),
        ({"pick_up": {"Q": 1, "queen": 2}}, "pick_up gives one rank two counts"),
        ({"pick_up": ["2"]}, "pick_up maps ranks to counts"),
        ({"skip": "Q", "reverse": "Q"}, "rank Q has two actions, skip and reverse"),
        ({"play_again": 2, "pick_up": {2: 2}}, "rank 2 has two actions"),
        ({"skip": "QS", "pick_up": {"qs": 5}}, "card QS has two actions, skip and pick_up"),
        ({"deck": "short", "skip": "2C"}, "skip names the card '2C', which the short deck lacks"),
        ({"wild": "QS"}, "wild takes ranks, and not a single card such as QS"),
        ({"pick_up": {"JS": 5}, "cancel_pick_up": "J"}, "JS both cancels a pick-up and is one"),
        ({"pick_up": {"2": 2}, "cancel_pick_up": "2H"}, "2H both cancels a pick-up and is one"),
        ({"jokers": 5}, "jokers must be a whole number from 0 to 4"),
        ({"jokers": 2}, "joker has no suit, so it must be listed in wild"),
        ({"wild": "joker"}, "wild names the joker, but there are none"),
        ({"deck": "whot", "wild": 20, "jokers": 1}, "jokers go only in the standard and short decks"),
        ({"scoring": "countdown", "wild": "joker", "jokers": 1}, "it cannot have jokers"),
        ({"deck": "whot"}, "20 has no suit, so it must be listed in wild"),
        ({"deck": "colours", "wild": "wild"}, "wild4 has no suit"),
        ({"deck": "short", "scoring": "countdown"}, "cannot use the short deck"),
    ],
)
def test_a_bad_variant_is_refused_with_its_cause(settings, cause):
    with pytest.raises(RulesError, match=re.escape(cause)):
        Rules().changed(**settings)


@pytest.mark.parametrize(
    ("rules", "players", "cause"),
    [
        (Rules(), 1, "2 to 8 players"),
        (Rules(), 9, "2 to 8 players"),
        (Rules(hand_size=24), 2, "too few cards"),  # the four left could all be eights
        (Rules(hand_size=26, wild=()), 2, "too few cards"),
        (Rules(scoring="countdown", decks=1), 7, "too few cards"),
        ("switch-jacks", 5, "too few cards.* raise decks"),
        ("clasic", 2, "did you mean 'classic'"),
        ({"draw": "one"}, 2, "rules must be a Rules or the name of a preset"),
    ],
)
def test_a_table_that_cannot_be_dealt_is_refused(rules, players, cause):
    with pytest.raises(RulesError, match=cause):
        Game(rules, players)


def test_one_sure_starter_is_enough():
    rules = Rules(hand_size=13, wild=("2", "3", "4"))
    assert all(Game(rules, 3, seed).top.rank not in rules.wild for seed in range(50))


def test_settings_are_read_as_people_write_them():
    written = {"Draw": "One-Then-Play", "must-play": "False", "wild": 8, "skip": ["queen", "q"], "hand_size": "7"}
    assert Rules().changed(**written, pick_up={2: 2.0}) == Rules(
        draw="one_then_play", must_play=False, skip=("Q",), hand_size=7, pick_up={"2": 2}
    )
    assert Rules(skip=["qs", "K", "2c"], reverse=Card("A", "H")) == Rules(skip=("K", "2C", "QS"), reverse=("AH",))
    assert Rules.preset(" Mau_Mau ") == Rules.preset("mau-mau")


def test_rules_survive_json_and_pickle():
    for seed in range(50):
        rules, _ = random_variant(random.Random(seed))
        assert Rules(**json.loads(json.dumps(rules.to_dict()))) == pickle.loads(pickle.dumps(rules)) == rules


def test_variants_that_differ_only_in_pick_ups_get_their_own_tables():
    assert [Game(Rules(pick_up={"2": count})).rules.pick_up for count in (2, 3)] == [{"2": 2}, {"2": 3}]


def test_the_rules_page_lists_every_setting_and_preset():
    page = (REPOSITORY / "docs" / "rules.md").read_text()
    assert [name for name in (*SETTINGS, *PRESETS) if f"| `{name}` |" not in page] == []
    assert runpy.run_path(REPOSITORY / "docs" / "generate.py")["current_page"]() == page, "run docs/generate.py"


CHANGES = {name: other_value(setting, "K") for name, setting in SETTINGS.items()}


@pytest.mark.parametrize("setting", SETTINGS)
def test_every_setting_shows_in_the_words(setting):
    base = Rules(draw="up_to", reverse=("A",), pick_up={"7": 2}, scoring="penalties")
    changed = base.changed(**{setting: CHANGES[setting]} | ({"wild": ["8", "joker"]} if setting == "jokers" else {}))
    assert describe(changed) != describe(base)
    assert summary(changed) != summary(base)


@pytest.mark.parametrize(
    ("scoring", "ignored"),
    [
        ("countdown", ["wild", "hand_size", "wild_starter", "action_starter", "target"]),
        ("single_round", ["target", "round_limit"]),
    ],
)
def test_a_setting_that_is_ignored_changes_no_word(scoring, ignored):
    base = Rules(skip=("Q",), scoring=scoring)
    changed = base.changed(**{setting: CHANGES[setting] for setting in ignored})
    assert (describe(changed), summary(changed)) == (describe(base), summary(base))


@pytest.mark.parametrize("deck", ["standard", "short"])
@pytest.mark.parametrize("wild", [(), ("8",), ("A",), ("J",), ("Q", "K"), ("A", "J", "Q", "K")])
def test_the_costs_in_words_are_those_of_the_engine(deck, wild):
    game = Game(Rules(deck=deck, wild=wild, hand_size=1))
    (sentence,) = (sentence for sentence in describe(game.rules) if sentence.startswith("Left in hand"))
    stated = {
        word: int(cost) for words, cost in re.findall(r"(\D+)(\d+)", sentence) for word in re.findall(r"\w+", words)
    }
    assert ("wild" in stated) == bool(wild)
    for rank, name in {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}.items():
        assert (name in stated) == (rank not in wild)
        assert stated.get(name, stated.get("wild")) == game.points(Card(rank, "C"), 0)


def test_descriptions_are_sentences():
    for rules in [*map(Rules.preset, PRESETS), *(random_variant(random.Random(seed))[0] for seed in range(100))]:
        for sentence in describe(rules):
            assert re.fullmatch(r"[A-Z].*\.", sentence), sentence
            assert not re.search(r"None|auto|\b1 (card|round|move|point)s|_|  ", sentence), sentence
    assert len({summary(Rules.preset(name)) for name in PRESETS}) == len(PRESETS)


def test_jokers_come_last_in_each_deck():
    view = Game(Rules.preset("pesten").changed(decks=2)).view()
    assert view.cards == (*Game().view().cards, Card.parse("Joker"))
    assert (*view.hand, *view.unseen).count(view.cards[-1]) == 4


def test_the_words_for_single_cards():
    assert {
        "A jack of clubs or jack of spades makes the next player pick up 5 cards and lose the turn.",
        "Instead of picking up, you may play any pick-up card, which passes the sum on.",
        "A card with an action cannot be played as your last card.",
    } < set(describe(Rules.preset("switch-jacks")))


def test_the_words_for_action():
    rules = Rules.preset("action")
    assert summary(rules) == "Q skips; A reverses; 2 picks up 2"
    assert {
        "An 8 is wild.",
        "A queen makes the next player lose a turn.",
        "A 2 makes the next player pick up 2 cards and lose the turn.",
    } < set(describe(rules))
