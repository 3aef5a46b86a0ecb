import pytest

from crazy8_sdk import Result
from crazy8_sdk.game.scoring import wins


@pytest.mark.parametrize(
    ("places", "won"),
    [((2, 1), (False, True)), ((1, 3, 1), (True, False, True)), ((1, 1), (False, False)), ((1, 1, 1), (False,) * 3)],
)
def test_a_win_is_a_first_place_with_someone_behind(places, won):
    assert wins(places) == won == tuple(Result(seat, places, (), ()).won for seat in range(len(places)))
