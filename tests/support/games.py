"""Seeded random variants and games, and positions with every card placed by hand."""

import random
from pathlib import Path

from crazy8_sdk import Card, Game, Rules, RulesError
from crazy8_sdk.game import log
from crazy8_sdk.game.cards import deck_for
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.midround import shuffle_from
from crazy8_sdk.game.model import _wrap
from crazy8_sdk.game.rules import ACTION_SETTINGS, SETTINGS, as_rules
from crazy8_sdk.game.table import table_for

REPOSITORY = Path(__file__).parent.parent.parent
SAMPLES = REPOSITORY / "sample_bots" / "python"


def preset_for(name, players):
    """Five hands of `switch-jacks` leave too few cards of one deck to be sure of a starter."""
    return Rules.preset(name).changed(decks=2 if (name, players) == ("switch-jacks", 5) else "auto")


def other_value(setting, rank):
    """A value of the setting that is not its default."""
    if isinstance(setting.default, tuple | dict):
        return {rank: 3} if setting.span else [rank]
    values = range(setting.span[0] + 1, setting.span[1]) if setting.span else setting.choices or (True, False)
    return next(value for value in values if value != setting.default)


def random_variant(rng):
    """Rules and a table size that can be dealt. Big hands and low limits make the rare paths common."""
    while True:
        settings = {name: rng.choice(setting.choices) for name, setting in SETTINGS.items() if setting.choices}
        settings |= {name: rng.random() < 0.5 for name, setting in SETTINGS.items() if setting.type is bool}
        if settings["scoring"] == "countdown":
            settings["deck"] = "standard"
        with_jokers = settings["deck"] in ("standard", "short") and settings["scoring"] != "countdown"
        settings["jokers"] = rng.choice([0, 0, 1, 4]) if with_jokers else 0
        deck = deck_for(settings["deck"], settings["jokers"])
        ranks, singles = list(deck.ranks), [str(card) for card in deck.cards if card.suit]
        suitless = sorted({card.rank for card in deck.cards if card.suit is None})
        for name, rank in zip(ACTION_SETTINGS, rng.sample(ranks, len(ACTION_SETTINGS)), strict=True):
            named = [rank] * (rng.random() < 0.6) + rng.sample(singles, rng.choice([0, 0, 1, 3]))
            if name == "pick_up":
                named = {each: rng.randint(1, 6) for each in named + rng.sample(ranks, rng.choice([0, 1]))}
            settings[name] = named
        settings |= {
            "wild": suitless + rng.sample(ranks, rng.choice([0, 1, 1, 2])),
            "last_resort": rng.sample(ranks, rng.choice([0, 0, 1, 3])),
            "cancel_pick_up": rng.sample(ranks, rng.choice([0, 1])) + rng.sample(singles, rng.choice([0, 2])),
            "decks": rng.choice(["auto", "auto", 1, 2, 4]),
            "hand_size": rng.choice(["auto", 1, 2, 3, 7, 12, 20]),
            "draw_limit": rng.randint(1, 4),
            "last_card_penalty": rng.choice([0, 1, 3]),
            "target": rng.choice(["auto", 30, 300]),
            "move_limit": rng.choice([5, 60, 200]),
            "round_limit": rng.choice([1, 3]),
        }
        for name, setting in SETTINGS.items():
            if name not in (*settings, *ACTION_SETTINGS) and rng.random() < 0.5:
                settings[name] = other_value(setting, rng.choice(ranks))
        players = rng.choice([2, 2, 3, 4, 5, 6, 7, 8])
        try:
            table_for(rules := Rules(**settings), players)
        except RulesError:
            continue
        return rules, players


def positions(game, rng, eagerness=0.8):
    """Plays the game at random, and yields it before each move. Some moves are needless draws and missed calls."""
    while not game.over:
        yield game
        game.apply(rng.choice(game.plays if game.plays and rng.random() < eagerness else game.legal))


def random_games(seed, count):
    """Each of `count` new games of a random variant, with a generator for its moves."""
    rng = random.Random(seed)
    rules, players = random_variant(rng)
    return [(Game(rules, players, seed, deal=deal), rng) for deal in range(count)]


def cards(text):
    return [Card.parse(name) for name in text.split()]


def ids(table, text):
    return bytes(table.deck.ids[card] for card in cards(text))


def dealt(rules, hands, turned, **settings):
    """A new game with these hands, separated by `|`. `turned` are the starter and then the stock, from the top."""
    hands = hands.split("|")
    table = table_for(as_rules(rules).changed(hand_size=len(hands[0].split()), **settings), len(hands))
    laps = zip(*(ids(table, hand) for hand in hands), strict=True)
    order = bytes(card for lap in laps for card in lap) + ids(table, turned)

    def shuffle(pack, round_number, number):
        # A redrawn starter goes back under the other named cards, so that the next of them is turned up.
        first = order[len(hands) * table.hand_size + number :] if number else order
        rest = list(pack)
        for card in first:
            rest.remove(card)
        return first + bytes(rest)

    return _wrap(State(table, shuffle), ())


def staged(rules, hands, pile, stock="", scores=None, **settings):
    """A game in mid-round with seat 0 to move, holding only the cards named. Reshuffles put the lowest card on top."""
    hands = hands.split("|")
    table = table_for(as_rules(rules).changed(**settings), len(hands))
    state = State(table, shuffle_from(0))
    state.shuffle = lambda pack, round_number, n: shuffle_from(0)(pack, round_number, n) if round_number else pack
    state.hands = [bytearray(sorted(ids(table, hand))) for hand in hands]
    state.discards, state.stock = bytearray(ids(table, pile)), bytearray(ids(table, stock)[::-1])
    state.scores = scores or state.scores
    state.holdings = [table.holding(score) for score in state.scores]
    state.suit, state.named = table.suit_of[state.discards[-1]], False
    state.seat, state.direction, state.pick_up, state.log = 0, 1, 0, []
    state.reckon_legal()
    return _wrap(state, ())


def short(action):
    """`8H/S` names spades, `3C+` has more and `3C!` calls last card; the others are `draw`, `pass`, `take` and `/S`."""
    if not (action.card or action.suit):
        return str(action.kind)
    return f"{action.card or ''}{'/' + action.suit if action.suit else ''}{'+' * action.more}{'!' * action.call}"


def make(game, moves):
    for move in moves.split():
        by_name = {short(action): action for action in game.legal}
        assert move in by_name, f"{move} is not among {list(by_name)} in {game}"
        game.apply(by_name[move])
    return game


def record(game):
    return b"".join(game._state.log)


def decoded(data, game):
    deck = game._state.table.deck
    return tuple(log.decode(entry, deck) for entry in log.split(data, game.players))
