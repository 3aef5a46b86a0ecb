import shutil
import subprocess
import sys

import pytest

from crazy8_arena.bots.package import Package
from crazy8_arena.match.job import TimeControl, one_match
from crazy8_sdk import Game, Rules
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.testing import load_bot
from support.games import REPOSITORY, SAMPLES
from support.matches import play_match

POLICY = REPOSITORY / "examples" / "policy"


def share_won(folder, rival, deals):
    seats = Package(folder, "policy", entry="bot.py"), Package(SAMPLES / rival, rival, entry="bot.py")
    patient = TimeControl(start_s=120, move_ms=10_000, reserve_ms=60_000)
    result = play_match(one_match("classic", Rules(), "example", seats, range(deals), patient))
    assert result.faults == []
    return result.places[::2].count(1) / deals


def test_the_committed_weights_beat_tracker_in_the_arena():
    assert share_won(POLICY, "tracker", 600) > 0.55


def test_a_little_training_beats_random(tmp_path):
    pytest.importorskip("gymnasium")
    folder = shutil.copytree(POLICY, tmp_path / "policy", ignore=shutil.ignore_patterns("*.npz"))
    subprocess.run([sys.executable, folder / "train.py", "--players=2", "--updates=4", "--envs=256"], check=True)
    assert share_won(folder, "random", 400) > 0.57


@pytest.mark.parametrize("offset", [0, -500, 500])
def test_the_chances_in_training_depend_only_on_differences_of_score(offset):
    pytest.importorskip("gymnasium")
    scores = f"np.log([[1], [3], [2], [2], [4]]) + {offset}"
    code = f"from train import chances, np; print(*chances({scores}, np.array([0, 0, 1, 1, 1])))"
    said = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=POLICY)
    assert [*map(float, said.split())] == pytest.approx([0.25, 0.75, 0.25, 0.25, 0.5])


@pytest.fixture(scope="module")
def policy():
    bot_class = load_bot(POLICY)
    bot_class.load()
    return bot_class


@pytest.mark.parametrize(("preset", "players"), [(preset, 2 + n % 4) for n, preset in enumerate(PRESETS)])
def test_it_plays_every_preset_and_calls_last_card(policy, preset, players):
    bot, game = policy(), Game(Rules.preset(preset).changed(round_limit=1, move_limit=60, hand_size=3), players)
    while not game.over:
        action = bot.choose(game.view())
        assert action in (game.plays or game.legal)
        game.apply(action)
