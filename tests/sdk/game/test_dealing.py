"""The deal against exact probabilities, and the decks against their descriptions."""

from fractions import Fraction
from math import comb, sqrt

import pytest

from crazy8_sdk import Card, Rules
from crazy8_sdk.game.cards import DECKS
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import DRAW, table_for

# By the number of players: that a hand holds an eight, and that the leader has no playable card.
KNOWN = {
    3: (Fraction(18472, 54145), Fraction(237336, 2328235)),
    2: (Fraction(3478, 7735), Fraction(12816144, 342822935)),
}


@pytest.mark.parametrize("players", KNOWN)
def test_the_known_answers_follow_exactly_from_the_engines_tables(players):
    table = table_for(Rules(), players)
    holding, size = table.holdings[0], table.hand_size
    plain = [card for card in table.pack if not holding.wild[card]]
    no_eight = Fraction(comb(len(plain), size), comb(len(table.pack), size))
    starters = [card for card in table.pack if not table.redrawn[card]]
    stuck = sum(Fraction(comb(len(holding.misfits[top]), size), comb(len(plain) - 1, size)) for top in starters)
    assert (1 - no_eight, no_eight * stuck / len(starters)) == KNOWN[players]


@pytest.mark.parametrize("players", KNOWN)
def test_real_deals_match_the_known_answers(players):
    table, deals, count = table_for(Rules(), players), Deals("known", "classic", players), 20_000
    states = [State(table, deals.shuffle(deal)) for deal in range(count)]
    wild, (holds_eight, stuck) = table.holdings[0].wild, KNOWN[players]
    seen = [(sum(any(wild[c] for c in state.hands[seat]) for state in states), holds_eight) for seat in range(players)]
    for hits, chance in [*seen, (sum(state.legal == (DRAW,) for state in states), stuck)]:
        assert abs(hits / count - chance) < 3.5 * sqrt(chance * (1 - chance) / count)


@pytest.mark.parametrize(
    ("preset", "size", "points"),
    [("classic", 52, 508), ("mau-mau", 32, 288), ("whot", 54, 472), ("colours", 108, 1240)],
)
def test_each_decks_size_and_total_points(preset, size, points):
    table = table_for(Rules.preset(preset), 2)
    assert (len(table.pack), sum(table.holdings[0].points[card] for card in table.pack)) == (size, points)


@pytest.mark.parametrize(
    ("deck", "name", "plain", "wild"),
    [
        ("standard", "AS", 1, 50),
        ("standard", "8H", 8, 50),
        ("short", "AS", 11, 20),
        ("short", "JD", 2, 20),
        ("whot", "7-star", 14, 14),
        ("whot", "20", 20, 20),
        ("colours", "7-red", 7, 50),
        ("colours", "skip-blue", 20, 20),
    ],
)
def test_points(deck, name, plain, wild):
    assert [DECKS[deck].points(Card.parse(name), is_wild) for is_wild in (False, True)] == [plain, wild]


def test_every_card_is_read_as_it_is_printed():
    for card in (card for deck in DECKS.values() for card in deck.cards):
        assert Card.parse(str(card)) == Card.parse(f" {card} ".swapcase()) == card
    with pytest.raises(ValueError, match="'1H' is not a card"):
        Card.parse("1H")


@pytest.mark.parametrize(
    ("preset", "players", "decks", "hand_size", "target"),
    [("classic", 2, 1, 7, 100), ("classic", 5, 1, 5, 250), ("classic", 6, 2, 5, 300), ("colours-500", 8, 1, 7, 500)],
)
def test_auto_settings(preset, players, decks, hand_size, target):
    rules = table_for(Rules.preset(preset), players).rules
    assert (rules.decks, rules.hand_size, rules.target) == (decks, hand_size, target)
