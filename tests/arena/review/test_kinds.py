import pytest

from crazy8_arena.review.kinds import KINDS, kind_of
from crazy8_sdk.testing import position

# The position, what the bot chose, what the reference would have, and the kind.
CASES = [
    (position("3C 8H 9S", "5C"), "play 3C", "play 3C", None),
    (position("8C 8H 9S", "5C"), "play 8C naming S", "play 8H naming S", None),
    (position("3C 9S", "5C", rules="basic"), "play 3C", "play 3C calling last card", "last_card"),
    (position("3C 9S 9H", "5C", rules="basic"), "draw", "play 3C", "drew"),
    (position("3C 9S 9H", "5C", rules="basic"), "play 3C", "draw", "played"),
    (position("2S 9S 9H", "2C", rules="action", pick_up=2), "take", "play 2S", "took"),
    (position("3C 8H 9S", "5C"), "play 8H naming S", "play 3C", "wild_early"),
    (position("3C 8H 9S", "5C"), "play 3C", "play 8H naming S", "wild_kept"),
    (position("8C 8H 9S", "5C"), "play 8C naming D", "play 8H naming S", "suit_named"),
    (position("2C 3C 9S", "5C", rules="action"), "play 2C", "play 3C", "action_early"),
    (position("2C 3C 9S", "5C", rules="action"), "play 3C", "play 2C", "action_kept"),
    (position("3C 4C 5S", "5C"), "play 5S", "play 3C", "short_suit"),
    (position("3C 4C 5S", "5C"), "play 3C", "play 5S", "long_suit"),
    (position("3C 4H 5S", "5C"), "play 3C", "play 5S", "equal_suit"),
    (position("3C 4C 3S", "5C"), "play 3C", "play 4C", "pair_broken"),
    (position("3C 4C 3S", "5C"), "play 4C", "play 3C", "live_rank"),
    (position("3C KC 9S", "5C", players=3), "play 3C", "play KC", "cheap_card"),
    (position("3C KC 9S", "5C"), "play 3C", "play KC", "other_card"),
]


@pytest.mark.parametrize(("view", "played", "suggested", "kind"), CASES)
def test_a_disagreement_has_its_kind(view, played, suggested, kind):
    legal = {str(action): action for action in view.legal}
    assert kind_of(view, legal[played], legal[suggested]) == kind
    assert kind is None or kind in KINDS
