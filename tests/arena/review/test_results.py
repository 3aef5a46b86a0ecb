import numpy as np
import pytest

from crazy8_arena.review.estimates import mean
from crazy8_arena.review.results import Results
from crazy8_sdk.client.results import GameSummary


def game(number, deal, seats, winner, variant="classic", tournament="t1"):
    places = tuple(1 if name == winner else 2 for name in seats)
    return GameSummary(f"{tournament}-g{number}", variant, deal, tuple(seats), (1,) * len(seats), places, 9, ())


def test_a_deal_is_lost_only_if_one_table_played_it_from_every_seat():
    games = [
        *(game(0, 0, "ab", "b"), game(1, 0, "ba", "b")),
        *(game(2, 1, "ab", "b"), game(3, 1, "ba", "a")),
        *(game(4, 2, "ab", "b"), game(5, 2, "ca", "c")),
        *(game(6, 3, "ab", "b"), game(0, 3, "ba", "b", tournament="t2")),
        *(game(7, 4, "abc", "b"), game(8, 4, "bca", "c"), game(9, 4, "cab", "b")),
        *(game(10, 5, "abc", "b"), game(11, 5, "bca", "c")),
    ]
    results = Results(("a", 1), games)
    assert len(deals := results.whole_deals()) == 3
    assert [(lost.opponents, lost.games) for lost in results.lost(deals)] == [
        (("b",), ("t1-g0", "t1-g1")),
        (("b", "c"), ("t1-g7", "t1-g8", "t1-g9")),
    ]


def test_only_a_clear_weak_spot_is_called_worse():
    won_in_ten = {"classic": 6, "quick": 5, "action": 1}
    games = [
        game(deal, deal, "ab", "a" if deal % 10 < won else "b", variant)
        for variant, won in won_in_ten.items()
        for deal in range(100)
    ]
    results = Results(("a", 1), games)
    assert [(spot.name, spot.games, spot.score, spot.worse) for spot in results.by_variant()] == [
        ("action for 2", 100, 0.1, True),
        ("quick for 2", 100, 0.5, False),
        ("classic for 2", 100, 0.6, False),
    ]
    assert [(spot.name, spot.worse) for spot in results.by_opponent()] == [("b", False)]
    assert Results(("a", 1), games[:29]).by_variant()[0].interval is None


def test_intervals_cover_the_truth_though_a_deals_games_are_alike():
    rng, covered = np.random.default_rng(1), 0
    for _ in range(1000):
        games = rng.integers(1, 5, 40)
        low, high = mean(games * rng.normal(3, 10, 40), games).interval()
        covered += low < 3 < high
    assert covered == pytest.approx(950, abs=20)
