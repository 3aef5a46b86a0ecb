"""What the replay viewer is given."""

import pytest

from crazy8_arena.web.pages.frames import replay_data
from crazy8_sdk.game.presets import PRESETS
from support.stored_games import stored_tournament, versions_of


@pytest.mark.parametrize("players", [2, 3])
def test_frames_hold_every_deal_move_and_event_of_every_preset(bare_site, players):
    store = bare_site.store
    stored_tournament(store, versions_of(store, "abc"[:players]), list(PRESETS), (players,), deals=1)
    for summary in bare_site.client.tournament().games():
        game = bare_site.client.game(summary.game)
        frames, rounds = replay_data(game, game["seats"])["frames"], game["rounds"]
        assert [frame["move"] for frame in frames if "move" in frame] == list(range(game["moves"]))
        assert [frame["hands"] for frame in frames if "hands" in frame] == [played["hands"] for played in rounds]
        assert [list(frame["points"]) for frame in frames if "end" in frame] == [played["points"] for played in rounds]
        assert [e for frame in frames for e in frame["events"]] == [e for played in rounds for e in played["events"]]


def test_the_viewer_is_told_who_won_and_what_the_scores_aim_at(bare_site):
    store = bare_site.store
    stored_tournament(store, versions_of(store, "ab"), ["classic", "points"], deals=1)
    single, several = (
        bare_site.client.game(bare_site.client.tournament().games(variant=variant)[0].game)
        for variant in ("classic", "points")
    )
    tied, long = replay_data(single | {"places": [1, 1]}, "ab"), replay_data(several, "ab")
    assert (tied["wins"], tied["several_rounds"], tied["goal"]) == ((False, False), False, "")
    assert (sum(long["wins"]), long["several_rounds"], long["goal"]) == (1, True, "first to 100")
