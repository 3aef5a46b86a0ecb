"""`Game` and `play_game` deal the cards of a tournament's game."""

import pytest

from crazy8_sdk import Bot, Game, Rules
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.testing import play_game


class First(Bot):
    def choose(self, view):
        return view.legal[0]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_deals_the_same_by_name_and_by_settings(preset):
    for players in (2, 6):
        named = Game(preset, players, "s", deal=3)
        for rules in (Rules.preset(preset), Rules(**named.rules.to_dict())):
            assert Game(rules, players, "s", 3).history == named.history


def test_every_exported_game_can_be_dealt_again(client):
    house = {"Our House": {"sweep": {"draw": ["one_then_play"]}}, "twin": {"base": "quick"}}
    tournament = client.run(bots=["random", "greedy"], variants=["action", *house], rules=house, deals=2, seed="s")
    records = list(tournament.wait().records())
    assert {record["variant"] for record in records} == {"action", "our-house:draw=one_then_play", "twin"}
    for record in records:
        rules, deal, variant = Rules(**record["rules"]), record["deal"], record["variant"]
        dealt = Game(rules, 2, "s", deal, variant=variant).history[0]
        assert [list(map(str, hand)) for hand in dealt.hands] == record["rounds"][0]["hands"]
        assert play_game([First, First], rules, "s", deal, variant=variant).events[0] == dealt
