"""Every Python sample plays every preset without a fault."""

import ast
import random

import pytest

import crazy8_sdk
from crazy8_arena.bots.package import Package
from crazy8_arena.match.job import TimeControl, one_match
from crazy8_sdk import Game, Rules
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.testing import load_bot, play_game
from support.games import SAMPLES, decoded, random_variant
from support.matches import play_match

NAMES = ["random", "greedy", "saver", "tracker", "search"]
BOTS = {name: load_bot(SAMPLES / name / "bot.py") for name in NAMES}
HASTY = BOTS | {"search": type("Hasty", (BOTS["search"],), {"simulations": 6})}


def test_no_sample_is_left_out():
    assert {path.parent.name for path in SAMPLES.glob("*/bot.py")} == set(NAMES)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("name", NAMES)
def test_every_preset(name, preset):
    rules = Rules.preset(preset).changed(round_limit=2, move_limit=200)
    for players in (2, 3, 8):
        assert 1 in play_game([HASTY[name]] * players, rules, seed=preset).places


def test_house_rules():
    for seed in range(60):
        rng = random.Random(seed)
        rules, players = random_variant(rng)
        assert 1 in play_game(rng.choices(list(HASTY.values()), k=players), rules, seed).places


@pytest.mark.parametrize("preset", ["classic", "mau-mau", "whot", "colours"])
def test_real_processes_play_the_same_games_as_play_game(preset):
    """Which also shows that the samples are deterministic, and that both ways give them the same views."""
    packages = tuple(Package(SAMPLES / name, name, entry="bot.py") for name in NAMES)
    patient = TimeControl(start_s=120, move_ms=10_000, reserve_ms=60_000)
    result = play_match(one_match(preset, Rules.preset(preset), "contract", packages, range(3), patient))
    assert result.faults == []
    for deal, data in enumerate(result.records):
        assert decoded(data, Game(preset, 5)) == play_game(list(BOTS.values()), preset, "contract", deal=deal).events


@pytest.mark.parametrize("name", NAMES)
def test_only_public_names_are_used(name):
    tree = ast.parse((SAMPLES / name / "bot.py").read_text())
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("crazy8"):
            assert node.module == "crazy8_sdk"
            assert {alias.name for alias in node.names} <= set(crazy8_sdk.__all__)
        assert not (isinstance(node, ast.Attribute) and node.attr.startswith("_"))
