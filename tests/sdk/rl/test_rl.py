import copy
import random
import re
import subprocess
import sys

import numpy as np
import pytest

from crazy8_sdk import Action, Draw, Game, IllegalActionError, Play, Rules
from crazy8_sdk.asking import seeded
from crazy8_sdk.game.model import deals_for
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.rl import Encoding, env
from crazy8_sdk.testing import load_bot, play_game, position
from support.games import REPOSITORY, SAMPLES, dealt, positions

pettingzoo_test = pytest.importorskip("pettingzoo.test")


def play_out(table, rng):
    """The final reward of each agent, and how many actions were legal at each step."""
    rewards, choices = {}, []
    for agent in table.agent_iter():
        seen, rewards[agent], over, _, _ = table.last()
        legal = np.flatnonzero(seen["action_mask"])
        choices += [] if over else [len(legal)]
        table.step(None if over else rng.choice(legal))
    return rewards, choices


# Its advice to avoid Dict spaces has exceptions only for PettingZoo's own masked games.
@pytest.mark.filterwarnings("ignore:Observation (space for each agent|is not a NumPy array)")
@pytest.mark.parametrize(("preset", "players"), [(preset, 2 + n % 7) for n, preset in enumerate(PRESETS)])
def test_pettingzoos_api_test(preset, players):
    rules = Rules.preset(preset).changed(move_limit=60, round_limit=2)
    pettingzoo_test.api_test(env(rules, players, ask_forced=players == 3), num_cycles=20)


def test_pettingzoos_seed_test():
    pettingzoo_test.seed_test(lambda: env("action", 3), num_cycles=30)


def test_rewards_follow_the_places():
    table = env("action", 4)
    for seed in range(10):
        table.reset(seed=seed)
        rewards, choices = play_out(table, random.Random(seed))
        by_seat = [rewards[f"player_{seat}"] for seat in range(4)]
        assert [1 + sum(other > reward for other in by_seat) for reward in by_seat] == list(table.game.places)
        assert (max(by_seat), sum(by_seat)) == (1, pytest.approx(0))
        assert min(choices) > 1


def test_forced_moves_can_be_asked():
    table = env(ask_forced=True)
    table.reset(seed=1)
    assert len(play_out(table, random.Random(1))[1]) == table.game.move


def test_a_game_without_choices_is_still_an_episode():
    table = env(Rules(hand_size=1, wild=(), draw="one", move_limit=2))
    table.reset(seed=1)
    assert play_out(table, random.Random(1))[1] == [1]


def test_a_seed_starts_a_series():
    def series(table):
        return [table.reset(seed=seed) or table.render() for seed in (5, None, None)]

    first = series(env(render_mode="ansi"))
    assert first == series(env(render_mode="ansi")) and len(set(first)) == 3


@pytest.mark.parametrize("action", [2, -1, 10_000, None, "3C", 1.0])
def test_an_action_outside_the_mask_is_refused(action):
    table = env()
    table.reset(seed=1)
    before = repr(table.game)
    with pytest.raises(IllegalActionError):
        table.step(action)
    assert repr(table.game) == before


@pytest.mark.parametrize("name", ["random", "tracker"])
@pytest.mark.parametrize("preset", ["classic", "action", "points"])
def test_a_seated_bot_plays_as_it_would_in_the_arena(name, preset):
    sample = load_bot(SAMPLES / name / "bot.py")
    deals, table = deals_for(preset, 3, 1), env(preset, 3)
    bots, heard = [seeded(sample, deals.bot_seed(0, seat)) for seat in range(3)], [(), (), ()]
    table.reset(seed=1)
    for _ in table.agent_iter():
        if table.last()[2]:
            break
        view = table.game.view()
        heard[view.seat] += view.new_events
        assert heard[view.seat] == view.history
        table.step(table.encoding.index(bots[view.seat].choose(view)))
    assert table.game.history == play_game([sample] * 3, preset, seed=1).events


def test_a_deep_copy_plays_on_alone():
    table = env("action", 3)
    table.reset(seed=1)
    table.last()
    twin = copy.deepcopy(table)
    outcome = play_out(twin, random.Random(1))
    assert not table.game.over
    assert play_out(table, random.Random(1)) == outcome


def test_calls_out_of_order_say_what_to_do():
    table = env()
    for call in (
        lambda: list(table.agent_iter()),
        table.last,
        lambda: table.step(0),
        lambda: table.observe("player_0"),
    ):
        with pytest.raises((AttributeError, RuntimeError), match=r"call reset\(\) first"):
            call()
    table.reset(seed=1)
    with pytest.raises(ValueError, match="the agents are player_0, player_1, not 0"):
        table.observe(0)
    play_out(table, random.Random(1))
    with pytest.raises(RuntimeError, match="the episode is over"):
        table.step(None)


def test_a_person_is_shown_each_position_before_its_move(capsys):
    table = env(render_mode="human")
    table.reset(seed=1)
    assert capsys.readouterr().out == f"{table.game}\n"
    table.step(table.encoding.index(table.game.legal[0]))
    assert capsys.readouterr().out == f"{table.game}\n"


@pytest.mark.parametrize("preset", PRESETS)
def test_the_mask_is_the_legal_actions(preset):
    game, encoding = Game(Rules.preset(preset).changed(move_limit=40, round_limit=1), 3), None
    for _ in positions(game, random.Random(1)):
        view = game.view()
        encoding = Encoding.of(view)
        assert list(np.flatnonzero(encoding.mask(view))) == sorted(map(encoding.index, view.legal))
    assert encoding.actions == Encoding(preset, 3).actions


def test_the_layout_of_version_1():
    history = [Draw(2), Play(2, "8C", "S")]
    view = position("AC 8D 2S", "8C", starter="5H", history=history, seat=1, counts=[1, 3, 4])
    encoding = Encoding.of(view)
    vector = encoding.observe(view)
    found = {
        name: {int(at): round(float(vector[part][at]), 2) for at in np.flatnonzero(vector[part])}
        for name, part in encoding.layout.items()
    }
    assert list(found.items()) == [
        ("hand", {0: 1, 20: 1, 40: 1}),
        ("discards", {7: 1, 30: 1}),
        ("top", {7: 1}),
        ("suit", {3: 1}),
        ("hand_suits", {0: 0.5, 3: 0.5}),
        ("wild_ranks", {7: 1}),
        ("counts", {0: 0.15, 1: 0.2, 2: 0.05}),
        ("last_card", {2: 1}),
        ("scores", {}),
        ("drew_on", {6: 1}),
        ("turn", {0: 1, 4: 0.81}),
    ]
    assert (Encoding.version, encoding.size, Encoding().size, len(Encoding().actions)) == (1, 203, 196, 75)
    assert encoding.action(np.int64(0)) == Action.draw()


def test_a_turn_that_goes_on_and_a_joker_are_seen():
    game = dealt("classic", "3C 3H joker | 4D 5D 6D", "9C", multiples=True, jokers=2, wild="joker")
    encoding, going_on = Encoding.of(game.view()), Action.play("3C", more=True)
    before = encoding.observe(game.view())
    assert (before[encoding.layout["hand"]][-1], *before[encoding.layout["played"]]) == (0.5, 0, 0)
    assert encoding.mask(game.view())[encoding.index(going_on)]
    game.apply(going_on)
    assert encoding.observe(game.view())[encoding.layout["played"]].tolist() == pytest.approx([1, 0.1])


def test_an_observation_holds_no_hidden_card():
    one, other = (dealt("classic", f"3C 4C | {hand}", "KC").view(0) for hand in ("5S 6S", "8H QD"))
    assert np.array_equal(Encoding.of(one).observe(one), Encoding.of(other).observe(other))


def test_an_encoding_refuses_another_variants_view():
    with pytest.raises(ValueError, match=r"use Encoding\.of"):
        Encoding("action").observe(position("3C", "9C"))


@pytest.mark.parametrize("use", ["rl.env()", "rl.VectorEnv"])
def test_the_encoding_needs_only_numpy(use):
    script = """if True:
        import sys
        sys.modules["pettingzoo"] = sys.modules["gymnasium"] = None
        from crazy8_sdk import Game, rl
        print(rl.Encoding().observe(Game().view()).shape)
        {}
    """
    done = subprocess.run([sys.executable, "-c", script.format(use)], capture_output=True, text=True)
    assert done.stdout == "(196,)\n"
    assert "needs the rl extra" in done.stderr.splitlines()[-1]


def test_the_examples_in_the_page_run():
    page, names = (REPOSITORY / "docs" / "reinforcement-learning.md").read_text(), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["table"].game.over and names["finished"] > 0
    assert 1 in play_game([names["Network"]] * 2).places
