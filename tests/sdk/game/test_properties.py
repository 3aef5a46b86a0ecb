"""What holds in every game of every variant. Each seed is a random variant and table size."""

import random
from collections import Counter
from itertools import pairwise

import pytest

from crazy8_sdk import Action, Deal, Draw, Game, NameSuit, Pass, Penalty, Play, Reshuffle, RoundEnd, View
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.game.rules import ACTION_SETTINGS
from support.games import decoded, positions, preset_for, random_games, record

seeds = pytest.mark.parametrize("block", range(4))
PUBLIC = [name for name, member in vars(View).items() if isinstance(member, property)]


def games(block, variants=40, each=2):
    return [game for seed in range(block * variants, (block + 1) * variants) for game in random_games(seed, each)]


def everything_in(view):
    return {name: getattr(view, name) for name in PUBLIC} | {"text": repr(view), "facts": view._facts}


def assert_conserved(state):
    assert bytes(sorted(b"".join((*state.hands, state.stock, state.discards)))) == state.table.pack


@seeds
def test_cards_are_conserved_and_every_game_ends(block):
    for game, rng in games(block):
        for _ in positions(game, rng):
            assert_conserved(game._state)
            assert game.legal and not game.places
            assert game.move < game.rules.move_limit * game.rules.round_limit
        assert_conserved(game._state)
        assert all(place == 1 + sum(other < place for other in game.places) for place in game.places)
        assert len(game.places) == game.players


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_is_played_out_at_every_table(preset):
    for players in range(2, 9):
        game = Game(preset_for(preset, players), players)
        for _ in positions(game, random.Random(players), eagerness=1):
            pass
        assert 1 in game.places
        assert_conserved(game._state)


def action_by_the_book(rules, card):
    """Its kind, and how many cards it picks up."""
    named = {name: (kind, rules.pick_up.get(name, 0)) for kind in ACTION_SETTINGS for name in getattr(rules, kind)}
    return named.get(str(card), named.get(card.rank, (None, 0)))


def cancels_by_the_book(rules, card):
    return bool({str(card), card.rank} & set(rules.cancel_pick_up))


def legal_by_the_book(game, drawn, top_is_wild, after_more):
    """The rules stated again, plainly and slowly. `drawn` are the cards drawn in this turn."""
    rules, seat, top, hand = game.rules, game.seat, game.top, game.hand(game.seat)
    suits = game._state.table.deck.suits
    if game.suit is None:
        return {Action.name_suit(suit) for suit in suits}

    def follows(card, last, held):
        kind = action_by_the_book(rules, card)[0]
        alike = card.rank == last.rank and kind == action_by_the_book(rules, last)[0]
        return alike and (rules.finish_on_action or not kind or held > 1)

    def may_have_more(card):
        rest = list(hand)
        rest.remove(card)
        barred = game.is_wild(card, seat) or (game.pick_up and cancels_by_the_book(rules, card))
        return rules.multiples and not barred and any(follows(other, card, len(rest)) for other in rest)

    def playable(card):
        if after_more:
            return follows(card, top, len(hand))
        wild, (kind, count) = game.is_wild(card, seat), action_by_the_book(rules, card)
        if wild and top_is_wild and not rules.wild_on_wild:
            return False
        if kind and len(hand) == 1 and not rules.finish_on_action:
            return False
        if wild and len(hand) == 1 and not rules.finish_on_wild:
            return False
        if card.rank in rules.last_resort and any(
            c.suit == game.suit and c.rank not in rules.last_resort for c in hand
        ):
            return False
        if game.pick_up:
            stacks = {
                "same_rank": card.rank == top.rank,
                "any": True,
                "not_lower": count >= action_by_the_book(rules, top)[1],
            }[rules.stack_with]
            return cancels_by_the_book(rules, card) or (rules.stack_pick_ups and count and stacks)
        if wild:
            return not rules.wild_must_match or card.suit in (None, game.suit) or card.rank == top.rank
        return card.suit == game.suit or (card.rank == top.rank and not top_is_wild)

    plays = {
        Action.play(card, suit, call, more)
        for card in filter(playable, drawn[-1:] if drawn and rules.draw != "up_to" else hand)
        for suit in (suits if game.is_wild(card, seat) and len(hand) > 1 else [None])
        for call in ([True, False] if len(hand) == 2 and rules.last_card_penalty else [False])
        for more in ([True, False] if may_have_more(card) else [False])
    }
    if after_more:
        return plays
    if game.pick_up:
        return plays | {Action.take()}
    if plays and (rules.must_play or (drawn and rules.draw == "until_playable")):
        return plays
    supply = game.stock_cards or (rules.empty_stock == "reshuffle" and game.discards[:-1])
    limit = {"one_then_play": 1, "up_to": rules.draw_limit}.get(rules.draw)
    return plays | {Action.draw() if supply and len(drawn) != limit else Action.pass_turn()}


@seeds
def test_legal_actions_agree_with_a_plain_statement_of_the_rules(block):
    for game, rng in games(block, each=1):
        drawn, top_is_wild, after_more, read = [], False, False, 0
        for _ in positions(game, rng):
            entries = game._state.log[read:]
            read += len(entries)
            for event in decoded(b"".join(entries), game):
                if isinstance(event, Draw) and game.rules.draw != "one":
                    drawn.append(event.card)
                elif isinstance(event, Deal | Play | NameSuit | Pass):
                    drawn, after_more = [], getattr(event, "more", False)
                    top_is_wild = top_is_wild if isinstance(event, Pass) else bool(getattr(event, "suit", None))
            assert set(game.legal) == legal_by_the_book(game, drawn, top_is_wild, after_more), game.rules
            assert len(set(game.legal)) == len(game.legal)
            for at, action in enumerate(game.legal):
                assert not action.more or action._replace(more=False) in game.legal[at:]
                assert not action.call or action._replace(call=False) in game.legal[at:]


@seeds
def test_whose_turn_it_is_agrees_with_a_plain_statement_of_the_rules(block):
    for game, rng in games(block, each=1):
        rules, turn = game.rules, []
        while not game.over:
            action = rng.choice(game.plays if game.plays and rng.random() < 0.8 else game.legal)
            seat, direction, owed, number = game.seat, game.direction, game.pick_up, game.round
            game.apply(action)
            if not action.card or game.over or game.round != number:
                turn = []
                continue
            cancelling = owed and cancels_by_the_book(rules, action.card)
            kind, count = (None, -owed) if cancelling else action_by_the_book(rules, action.card)
            turn.append(kind)
            direction *= -1 if kind == "reverse" else 1
            again = kind == "play_again" or (kind == "reverse" and game.players == 2 and rules.reverse_skips_with_two)
            steps = 0 if action.more or again else 1 + min(turn.count("skip"), game.players - 1)
            assert (game.direction, game.pick_up) == (direction, owed + count)
            assert game.seat == (seat + steps * direction) % game.players
            turn = turn if action.more else []


def with_hidden_cards_swapped(game, moves, first, second):
    """The game dealt again with two different cards exchanged, for as long as the same moves stay legal."""
    state = game._state
    swap = bytes.maketrans(bytes((first, second)), bytes((second, first)))
    twin = Game()
    twin._state = State(state.table, lambda *key: state.shuffle(*key).translate(swap if key[1:] == (0, 0) else None))
    for action in moves:
        if action not in twin.legal:
            return None
        twin.apply(action)
    return twin


@seeds
def test_a_view_does_not_change_when_hidden_cards_are_swapped(block):
    compared = 0
    for game, rng in games(block):
        moves = []
        for _ in range(rng.randrange(25)):
            if not game.over:
                moves.append(rng.choice(game.legal))
                game.apply(moves[-1])
        state, seat = game._state, game.seat
        for first in state.hands[seat - 1] if state.stock else []:
            twin = with_hidden_cards_swapped(game, moves, first, rng.choice(state.stock))
            if twin and twin.hand(seat - 1) != game.hand(seat - 1) and public(twin, seat) == public(game, seat):
                assert everything_in(twin.view(seat)) == everything_in(game.copy().view(seat))
                compared += 1
    assert compared > 50


def public(game, seat):
    """What a person in the seat saw, worked out here so as not to trust the code that hides cards."""

    def seen(event):
        if isinstance(event, Deal):
            return event.hands[seat], event.starter, event.redrawn
        if isinstance(event, Draw | Penalty) and event.seat != seat:
            return type(event), event.seat, getattr(event, "count", 1)
        return event

    return [seen(event) for event in game.history], game.seat


@seeds
def test_nothing_carries_into_the_next_round(block):
    checked = 0
    for game, rng in games(block):
        rules, last_round = game.rules, 0
        for _ in positions(game, rng):
            if game.round == last_round:
                continue
            last_round, view, checked = game.round, game.view(), checked + 1
            starter, countdown = view.round_history[0].starter, rules.scoring == "countdown"
            acts = rules.action_starter == "apply" and not countdown
            assert view.dealer == (game.round - 1) % game.players
            assert view.top_is_wild == (starter.rank in rules.wild and not countdown)
            assert view.suit == (None if view.top_is_wild else starter.suit)
            kind, count = action_by_the_book(rules, starter)
            assert view.pick_up == (count if acts else 0)
            assert view.direction == (-1 if acts and kind == "reverse" else 1)
            assert view.drawn == view.played == 0
            if not view.top_is_wild and not kind:
                assert game.seat == game.round % game.players
    assert checked > 10


@seeds
def test_a_record_splits_into_its_events_and_they_account_for_every_card(block):
    for game, rng in games(block):
        for _ in positions(game, rng):
            pass
        events = decoded(record(game), game)
        assert events == game.history
        assert sum(isinstance(event, RoundEnd) for event in events) == game.round + 1
        for event, following in pairwise(events):
            if isinstance(event, Deal):
                hands = [Counter(hand) for hand in event.hands]
            elif isinstance(event, Play):
                hands[event.seat][event.card] -= 1
                assert hands[event.seat][event.card] >= 0
            elif isinstance(event, Draw | Penalty):
                hands[event.seat].update([event.card] if isinstance(event, Draw) else event.cards)
            elif isinstance(event, Reshuffle):
                assert isinstance(following, Draw | Penalty)
        assert hands == [Counter(game.hand(seat)) for seat in range(game.players)]


@seeds
def test_a_view_shows_the_true_position(block):
    for game, rng in games(block, each=1):
        for _ in positions(game, rng):
            if rng.random() < 0.1:
                view = game.view()
                hidden = [*game.stock_cards, *(card for seat in view.opponents for card in game.hand(seat))]
                assert (view.hand, view.legal, view.discards) == (game.hand(game.seat), game.legal, game.discards)
                assert Counter(view.unseen) == Counter(hidden)
                one_left = len(view.hand) == 2 and game.rules.last_card_penalty > 0
                called = [play for play in view.legal if play.card and play.call == one_left]
                assert view.plays == tuple(p for p in called if p.more or p._replace(more=True) not in called)
