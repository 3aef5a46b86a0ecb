"""Our engine and OpenSpiel's `crazy_eights` in lock-step: the same cards and the same random moves.

Two differences are bridged, and counted; any other raises `AssertionError`. In OpenSpiel a two played on an empty
stock has no effect, and a round is blocked one pass later. Its reshuffle and its limit on turns are switched off, and
its returns are not used.
"""

import random
from collections import Counter
from functools import cache

import pyspiel

from crazy8_sdk import ActionKind, Draw, Ending, Penalty, Rules
from crazy8_sdk.game import log
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.midround import shuffle_from
from crazy8_sdk.game.table import table_for

RANKS, SUITS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"], "CDHS"
DRAW, PASS, NAME_SUIT, DEALER = 52, 53, 54, 52


def card_id(card):
    return RANKS.index(card.rank) * 4 + SUITS.index(card.suit)


def steps(action):
    """Naming a suit is a step of its own there."""
    if action.card:
        return (card_id(action.card), NAME_SUIT + SUITS.index(action.suit)) if action.suit else (card_id(action.card),)
    return (PASS,) if action.kind == ActionKind.PASS else (DRAW,)


@cache
def engines(players, action_cards, draw_limit):
    rules = Rules.preset("action" if action_cards else "classic").changed(
        draw="up_to", draw_limit=draw_limit, must_play=False, empty_stock="pass", reverse_skips_with_two=False
    )
    settings = {"players": players, "use_special_cards": action_cards, "max_draw_cards": draw_limit}
    return table_for(rules, players), pyspiel.load_game("crazy_eights", settings | {"max_turns": 10_000})


def their_hand(theirs, seat, decks):
    """The observation begins with a one-hot count of each card."""
    tensor, width = theirs.observation_tensor(seat), decks + 1
    return [card for card in range(52) for _ in range(tensor[card * width : (card + 1) * width].index(1))]


def play_in_lock_step(number):
    """The game's number decides its settings, cards and moves. Returns counts of what happened."""
    rng = random.Random(number)
    table, game = engines(2 + number % 7, number // 7 % 2 == 1, rng.choice([1, 3, 5]))
    ours, theirs, seen = State(table, shuffle_from(number)), game.new_initial_state(), Counter(games=1)
    apply = theirs.apply_action_with_legality_check
    deal = log.decode(ours.log[0], table.deck)
    apply(DEALER + deal.dealer)
    for card in (*(card for lap in zip(*deal.hands, strict=True) for card in lap), *deal.redrawn, deal.starter):
        apply(card_id(card))

    eagerness = rng.choice([0, 0.7, 1])  # careless players empty the stock and block; eager ones go out
    paid_in_full = False
    while ours.legal:
        legal = [table.actions[action] for action in ours.legal]
        assert theirs.current_player() == ours.seat, f"game {number}: the player to move\n{theirs}"
        expected = sorted({steps(action)[0] for action in legal})
        assert theirs.legal_actions() == expected, f"game {number}: the legal actions {legal}\n{theirs}"
        plays = [action for action in legal if action.card]
        action = rng.choice(plays if plays and rng.random() < eagerness else legal)
        if action.kind != ActionKind.PASS:
            paid_in_full = action.kind == ActionKind.TAKE and ours.pick_up == len(ours.stock)
        logged = len(ours.log)
        ours.step(table.action_ids[action])
        for step in steps(action):
            apply(step)
        for event in (log.decode(entry, table.deck) for entry in ours.log[logged:]):
            for card in [event.card] if isinstance(event, Draw) else event.cards if isinstance(event, Penalty) else []:
                apply(card_id(card))
        if action.card and ours.pick_up and not ours.stock:
            seen["twos on an empty stock"] += 1
            ours.pick_up = 0
            ours.reckon_legal()

    end = log.decode(ours.log[-1], table.deck).end
    # It counts a pick-up that exactly empties the stock as a pass, and then needs no other.
    if end is Ending.BLOCKED and not paid_in_full:
        seen["extra passes"] += 1
        apply(PASS)
    assert theirs.is_terminal(), f"game {number}: only our game is over\n{theirs}"
    for seat, hand in enumerate(ours.hands):
        held = sorted(card_id(table.deck.cards[card]) for card in hand)
        assert their_hand(theirs, seat, table.decks) == held, f"game {number}: the final hand of seat {seat}\n{theirs}"
    return seen + Counter({"moves": ours.moves, str(end): 1})
