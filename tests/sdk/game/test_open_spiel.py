from collections import Counter

import pytest

pytest.importorskip("pyspiel")

from support.open_spiel_bridge import play_in_lock_step


def test_the_engine_keeps_step_with_open_spiel():
    """Thirty games for each table size, with action cards and without."""
    seen = sum(map(play_in_lock_step, range(420)), Counter())
    assert seen["games"] == seen["out"] + seen["blocked"] == 420
    assert min(seen["out"], seen["blocked"], seen["twos on an empty stock"]) > 20
