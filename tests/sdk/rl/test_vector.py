import copy
import random

import numpy as np
import pytest

from crazy8_sdk import Action, Bot, Game, IllegalActionError, Rules
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.testing import load_bot, play_game
from support.games import SAMPLES, random_variant

gymnasium = pytest.importorskip("gymnasium")

from crazy8_sdk.rl import VectorEnv  # noqa: E402

Random, Saver, Tracker = (load_bot(SAMPLES / name / "bot.py") for name in ("random", "saver", "tracker"))


def any_legal(seen, rng):
    """Mostly plays, or games with voluntary draws would hardly end."""
    legal = [np.flatnonzero(mask) for mask in seen["action_mask"]]
    return [each[-1] if rng.random() < 0.5 else rng.choice(each) for each in legal]


def last_legal(seen):
    return [np.flatnonzero(mask)[-1] for mask in seen["action_mask"]]


def play_until_one_ends(envs):
    seen, _ = envs.reset(seed=1)
    while not (outcome := envs.step(last_legal(seen)))[2].any():
        seen = outcome[0]
    return outcome


def follow_with_games(rules, players, steps, ask_forced=False):
    """Every observation, mask and outcome is that of a `Game` given the same deal and actions."""
    envs, rng = VectorEnv(rules, players, 3, ask_forced=ask_forced), random.Random(1)
    encoding, games = envs.encoding, {}
    seen, info = envs.reset(seed=7)
    for _ in range(steps):
        assert seen in envs.observation_space
        actions = any_legal(seen, rng)
        for row, (deal, seat) in enumerate(zip(info["deal"].tolist(), info["seat"].tolist(), strict=True)):
            game = games.get(deal) or games.setdefault(deal, Game(rules, players, 7, deal))
            while len(game.legal) == 1 and not ask_forced:
                game.apply(game.legal[0])
            view = game.view(seat)
            assert seen["observation"][row].tobytes() == encoding.observe(view).tobytes()
            if game.over:
                assert (tuple(info["places"][row]), info["moves"][row]) == (game.places, game.move)
                assert np.flatnonzero(seen["action_mask"][row]).tolist() == [encoding.index(Action.pass_turn())]
            else:
                assert seat == game.seat and np.array_equal(seen["action_mask"][row], encoding.mask(view))
                game.apply(encoding.action(actions[row]))
        seen, _, _, _, info = envs.step(actions)


@pytest.mark.parametrize(("preset", "players"), [(preset, 6 - n % 5) for n, preset in enumerate(PRESETS)])
def test_observations_equal_the_encodings_in_every_preset(preset, players):
    follow_with_games(Rules.preset(preset).changed(move_limit=70, round_limit=3), players, steps=70)


def test_observations_equal_the_encodings_under_house_rules():
    for seed in range(30):
        follow_with_games(*random_variant(random.Random(seed)), steps=40, ask_forced=True)


def test_the_reward_is_for_the_seat_that_chose():
    envs, rng, rewards = VectorEnv("action", 4, 16), random.Random(1), set()
    seen, info = envs.reset(seed=1)
    for _ in range(80):
        seats = info["seat"]
        seen, reward, terminated, truncated, info = envs.step(any_legal(seen, rng))
        assert np.array_equal(reward, info["rewards"][range(16), seats]) and not truncated.any()
        assert np.array_equal(info["_places"], terminated) and not info["rewards"][~terminated].any()
        for by_seat, places in zip(info["rewards"][terminated], info["places"][terminated], strict=True):
            assert [1 + sum(by_seat > each) for each in by_seat] == list(places)
            assert (max(by_seat), sum(by_seat)) == (1, pytest.approx(0))
        rewards.update(reward)
    assert {-1, 0, 1} < rewards


def test_a_seed_starts_a_series():
    def series(envs):
        return [envs.reset(seed=seed) and envs.render() for seed in (5, None, None)]

    first = series(VectorEnv(num_envs=2, render_mode="ansi"))
    assert first == series(VectorEnv(num_envs=2, render_mode="ansi")) and len({*sum(first, ())}) == 6
    envs = VectorEnv(num_envs=2, render_mode="ansi")
    envs.reset(seed=[6, 5])
    assert envs.render()[0] != first[0][0] and envs.render()[1] == first[0][1]


def test_the_three_ways_to_reset_agree():
    later, same, by_hand = (VectorEnv(num_envs=4, autoreset_mode=mode) for mode in gymnasium.vector.AutoresetMode)
    last, reward, over, _, info = play_until_one_ends(later)
    row = over.argmax()
    fresh, next_reward, next_over, _, _ = later.step(np.where(over, 9999, last_legal(last)))
    assert (next_reward[row], next_over[row]) == (0, False)

    seen, same_reward, _, _, same_info = play_until_one_ends(same)
    assert np.array_equal(same_reward, reward) and np.array_equal(same_info["_final_obs"], over)
    assert np.array_equal(same_info["final_obs"][row]["observation"], last["observation"][row])
    assert same_info["final_info"]["deal"][row] == info["deal"][row] == same_info["deal"][row] - 4
    assert np.array_equal(seen["observation"][row], fresh["observation"][row])

    play_until_one_ends(by_hand)
    with pytest.raises(RuntimeError, match="reset_mask"):
        by_hand.step(last_legal(last))
    assert np.array_equal(by_hand.reset(options={"reset_mask": over})[0]["observation"], seen["observation"])


def test_gymnasiums_wrappers_and_spaces_work():
    wrappers = gymnasium.wrappers.vector
    envs = wrappers.DictInfoToList(wrappers.RecordEpisodeStatistics(VectorEnv(num_envs=4, opponent=Saver)))
    seen, infos = envs.reset(seed=1)
    envs.action_space.seed(1)
    while not any("episode" in info for info in infos):
        seen, reward, over, _, infos = envs.step(envs.action_space.sample(tuple(seen["action_mask"])))
    assert infos[over.argmax()]["episode"]["r"] == reward[over.argmax()] != 0
    envs.close()


@pytest.mark.parametrize(("preset", "ask_forced"), [("classic", False), ("action", True), ("points", False)])
def test_opponents_play_as_they_would_in_the_arena(preset, ask_forced):
    class Last(Bot):
        def choose(self, view):
            return max(view.legal, key=envs.encoding.index)

    envs, seats = VectorEnv(preset, 3, 2, opponent=[Random, Tracker], ask_forced=ask_forced), set()
    seen, _ = envs.reset(seed=3)
    while len(seats) < 3:
        seen, reward, over, _, info = envs.step(last_legal(seen))
        for row in np.flatnonzero(over):
            seat = int(info["seat"][row])
            played = play_game(np.roll([Last, Random, Tracker], seat), preset, 3, int(info["deal"][row]))
            assert envs.game(row).history == played.events and reward[row] == info["rewards"][row, seat]
            seats.add(seat)


def test_an_opponent_is_loaded_asked_in_batches_and_told_the_result():
    calls = []

    class Batched(Bot):
        batch_size = 5

        @classmethod
        def load(cls):
            calls.append("load")

        @classmethod
        def choose_batch(cls, bots, views):
            calls.append(len(views))
            return [view.legal[0] for view in views]

        def game_over(self, result):
            calls.append(result)

    _, _, over, _, info = play_until_one_ends(VectorEnv(num_envs=16, opponent=Batched, seat=1))
    assert calls.count("load") == 1 and max(call for call in calls if isinstance(call, int)) == 5
    assert (calls[-1].seat, calls[-1].places) == (0, tuple(info["places"][over][-1])) and set(info["seat"]) == {1}


@pytest.mark.parametrize("opponent", ["saver", SAMPLES / "saver", str(SAMPLES / "saver" / "bot.py")])
def test_an_opponent_may_be_a_sample_or_a_path(opponent):
    one, other = (play_until_one_ends(VectorEnv(num_envs=2, opponent=each))[0] for each in (opponent, Saver))
    assert np.array_equal(one["observation"], other["observation"])


def test_an_opponents_mistake_is_raised_and_needs_a_reset():
    class Wrong(Bot):
        def choose(self, view):
            return "draw"

    envs = VectorEnv(num_envs=4, opponent=Wrong, seat=0)
    with pytest.raises(IllegalActionError, match="the opponent Wrong"):
        play_until_one_ends(envs)
    with pytest.raises(RuntimeError, match="call reset"):
        envs.step([0] * 4)


@pytest.mark.parametrize(
    ("second", "error"), [(2, "in game 1, action 2 "), (-1, "action -1 "), (1.0, "2 integers"), (None, "2 integers")]
)
def test_a_bad_action_changes_no_game(second, error):
    envs = VectorEnv(num_envs=2, render_mode="ansi")
    seen, _ = envs.reset(seed=1)
    before = envs.render()
    with pytest.raises(ValueError, match=error):
        envs.step([last_legal(seen)[0], second])
    assert envs.render() == before


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"num_envs": 0}, "num_envs must be"),
        ({"num_envs": 10**9}, "num_envs must be"),
        ({"seat": 0}, "seat needs an opponent"),
        ({"seat": 2, "opponent": Saver}, "seat must be from 0 to 1"),
        ({"opponent": [Saver, Saver]}, "a list of 1"),
        ({"opponent": Saver()}, "a class that extends Bot"),
        ({"autoreset_mode": "never"}, "autoreset_mode must be"),
        ({"render_mode": "human"}, "render_mode must be"),
    ],
)
def test_bad_options_are_refused(options, error):
    with pytest.raises((ValueError, TypeError), match=error):
        VectorEnv(**options)


def test_rules_without_choices_need_their_forced_moves_asked():
    rules = Rules(hand_size=1, wild=(), draw="one", move_limit=2)
    with pytest.raises(ValueError, match="try ask_forced=True"):
        VectorEnv(rules).reset(seed=1)
    assert play_until_one_ends(VectorEnv(rules, num_envs=2, ask_forced=True))[2].any()


def test_a_deep_copy_plays_on_alone():
    envs = VectorEnv("action", 3, 4, opponent=Tracker)
    seen, _ = envs.reset(seed=1)
    twin = copy.deepcopy(envs)
    one, other = (each.step(last_legal(seen))[0]["observation"] for each in (twin, envs))
    assert np.array_equal(one, other) and not np.array_equal(one, seen["observation"])
