"""`Game.sample` gives games that fit the view, and never rules out the truth."""

import random
from collections import Counter
from itertools import islice

import pytest

from crazy8_sdk import Deal, Draw, Game, Penalty, Play, Reshuffle, Rules
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.game.sampling import _Layouts, deduce
from crazy8_sdk.game.unseen import Unseen
from crazy8_sdk.testing import position
from support.games import cards, dealt, make, positions, preset_for, random_games

HIDDEN = {"hands", "stock", "log", "shuffle", "shuffles"}


def assert_fits(sample, game, view):
    for name in set(State.__slots__) - HIDDEN:
        assert getattr(sample._state, name) == getattr(game._state, name), name
    assert (sample.hand(view.seat), sample.counts, len(sample.stock_cards)) == (view.hand, view.counts, view.stock)
    assert sorted(b"".join((*sample._state.hands, sample._state.stock, sample._state.discards))) == list(
        game._state.table.pack
    )
    assert all(list(hand) == sorted(hand) for hand in sample._state.hands)
    assert (sample.view()._facts, sample.view().history) == (view._facts, view.history)
    at_most, at_least = known_of_stock(view)
    assert at_least <= Counter(sample.stock_cards) <= at_most


def known_of_stock(view):
    """The most and the least that the stock can hold, from reshuffles and redrawn starters."""
    at_most, at_least, pile, size = Counter(view.unseen), Counter(), [], 0
    old = None  # from a reshuffle on, how many cards were left to take before it
    for event in view.round_history:
        if isinstance(event, Deal):
            at_least, pile = Counter(set(event.redrawn)), [event.starter]
            size = len(view._viewpoint.table.pack) - sum(event.counts) - 1
        elif isinstance(event, Play):
            pile.append(event.card)
        elif isinstance(event, Reshuffle):
            at_most, pile, old, size = Counter(pile[:-1]), pile[-1:], size, size + len(pile) - 1
        elif isinstance(event, Draw | Penalty):
            at_least = Counter()
            own = [event.card] if isinstance(event, Draw) else event.cards
            if old is not None:
                at_most -= Counter(own[old:])
                old = 0
            size -= getattr(event, "count", 1)
    return at_most, at_least


def assert_truth_is_allowed(game, view, assume_forced):
    """Some matching must put every hidden card where it really is. Raises `Contradiction` if none does."""
    unseen, state = deduce(view, assume_forced), game._state
    pack, places = state.table.pack, [(unseen.slots[seat], state.hands[seat]) for seat in view.opponents]
    for masks, held in [*places, ([unseen.stock] * view.stock, state.stock)]:
        # Its own cards, by the bit of their position, must fill each place's slots.
        fits = {
            card: sum(1 << t for t, other in enumerate(pack) if other == card) & unseen.hidden for card in set(held)
        }
        alone = Unseen(state.table, view.seat, view.scores)
        alone.slots = [[sum(1 << i for i, card in enumerate(held) if mask & fits[card]) for mask in masks]]
        _Layouts(alone, 0).deal(random.Random(0))
    _Layouts(unseen, view.stock).deal(random.Random(0))


def check_game(game, rng, eagerness, share):
    for _ in positions(game, rng, eagerness):
        if rng.random() < share:
            view = game.view()
            assert_truth_is_allowed(game, view, assume_forced=eagerness == 1)
            assert_fits(Game.sample(view, rng, assume_forced=rng.random() < 0.5), game, view)


@pytest.mark.parametrize("preset", PRESETS)
def test_samples_fit_the_view_in_every_preset(preset):
    rng = random.Random(preset)
    for players, eagerness in [(2, 1), (2, 0.3), (3, 0.8), (5, 1), (6, 0.3), (8, 1)]:
        rules = preset_for(preset, players).changed(round_limit=2, move_limit=300)
        check_game(Game(rules, players, preset), rng, eagerness, share=0.08)


@pytest.mark.parametrize("block", range(4))
def test_samples_fit_the_view_in_random_variants(block):
    for seed in range(50 * block, 50 * block + 50):
        for (game, rng), eagerness in zip(random_games(seed, 2), (1, 0.5), strict=True):
            check_game(game, rng, eagerness, share=0.05)


def samples(view, count=200, **options):
    return list(islice(Game.samples(view, random.Random(1), **options), count))


def suits_held(view, seat, **options):
    return {card.suit for game in samples(view, **options) for card in game.hand(seat)}


def test_a_forced_draw_rules_out_all_that_would_have_fitted():
    game = make(dealt("classic", "3C 4C 9H | 5S 6S 7D", "KC 2D JH 9C"), "3C draw draw draw 9C")
    held = {card for sample in samples(game.view()) for card in sample.hand(1)}
    assert held == {card for card in game.view().unseen if card.suit != "C" and card.rank not in ("3", "8")}


def test_a_card_drawn_unseen_may_be_anything():
    game = make(dealt("classic", "3C 4C 9H | 5S 6S 7D", "KC 2D", draw="one"), "3C draw")
    assert {sum(card.suit == "C" for card in sample.hand(1)) for sample in samples(game.view())} == {0, 1}


def test_a_voluntary_draw_counts_only_when_assumed_forced():
    game = make(dealt("draw-three", "3C 4C 9H | 5S 6S 7D", "KC 2D", draw_limit=1), "3C draw pass")
    assert "C" in suits_held(game.view(), 1)
    assert "C" not in suits_held(game.view(), 1, assume_forced=True)


def test_an_assumption_proved_wrong_is_dropped():
    game = make(dealt("draw-three", "3C 4C 9H | 5C 6C 7D", "KC 2D", draw_limit=1), "3C draw pass 4C 5C")
    assert "C" in suits_held(game.view(), 1, assume_forced=True)


def test_a_redrawn_starter_is_in_the_stock_until_someone_draws():
    game, eight = dealt("classic", "3C 4C 9H | 5S 6S 7D", "8H KC 2D", draw="one"), cards("8H")[0]
    assert all(eight in sample.stock_cards for sample in samples(game.view()))
    assert any(eight in sample.hand(1) for sample in samples(make(game, "3C draw").view()))


def test_with_nothing_known_every_card_is_as_likely_anywhere():
    view, count = position("3C 4C", "9C", counts=[2, 7]), 4900
    drawn = samples(view, count)
    for seen, each in [
        (Counter(card for game in drawn for card in game.hand(1)), 700),
        (Counter(game.stock_cards[-1] for game in drawn), 100),
    ]:
        assert sum((seen[card] - each) ** 2 / each for card in view.unseen) < 85  # chi-squared, 48 degrees, p = 0.001


def test_a_sample_depends_only_on_the_view_and_the_generator():
    one, other = (dealt("classic", f"3C 4C | {hand}", "KC") for hand in ("5S 6S", "8H QD"))
    assert [repr(game) for game in samples(one.view(), 5)] == [repr(game) for game in samples(other.view(), 5)]


@pytest.mark.parametrize("preset", ["classic", "countdown", "colours"])
def test_a_sample_plays_on_and_can_be_sampled_from_other_seats(preset):
    rng, game = random.Random(3), Game(Rules.preset(preset).changed(round_limit=2), 3)
    for _ in islice(positions(game, rng), 20):
        pass
    sample = Game.sample(game.view(), rng)
    for _ in positions(sample, rng):
        if sample.move % 5 == 0:
            assert Game.sample(sample.view(), rng).legal == sample.legal
    assert 1 in sample.places


def test_a_hand_written_position_can_be_sampled():
    view = position("3C 4C", "9C", counts=[2, 3], stock=4, history=[Draw(1), Draw(1)])
    for game in samples(view, 20):
        assert (game.counts, len(game.stock_cards), len(game.discards), game.top) == ((2, 3), 4, 43, view.top)
        assert sum(card.suit == "C" for card in game.hand(1)) <= 1


def test_only_the_player_to_move_can_sample():
    with pytest.raises(ValueError, match="seat 1 has no move"):
        Game.sample(Game().view(1), random.Random(0))


@pytest.mark.parametrize("eagerness", [1, 0.9])
def test_reading_a_long_round_in_instalments_changes_nothing(eagerness):
    game, views = Game(Rules.preset("whot").changed(move_limit=400, hand_size=12, must_play=False), 7), []
    for _ in positions(game, random.Random(1), eagerness):
        if game.seat == 0:
            views.append((game.view(), game.copy().view()))  # a copy's view has a history of its own
    assert len(views[-1][0].history) > 300
    for pair in [*views[::3], views[len(views) // 2]]:
        followed, fresh = (repr(Game.sample(view, random.Random(1), assume_forced=True)) for view in pair)
        assert followed == fresh
