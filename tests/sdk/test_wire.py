"""Rules between releases: a later setting goes unnoticed until a variant changes it."""

import random
import re
import shutil
import subprocess
import sys

import pytest

from crazy8_sdk import Rules, RulesError
from crazy8_sdk.game.rules import FIRST_SETTINGS, stored_rules
from crazy8_sdk.game.table import table_for
from crazy8_sdk.v1 import game_pb2
from crazy8_sdk.wire import read_rules, write_rules
from support.games import REPOSITORY, random_variant

LATER = """
    lucky: tuple[str, ...] = declare((), "", brief="{lucky} is lucky", playing="{lucky} brings luck.")
"""
IN_A_LATER_RELEASE = """
from crazy8_sdk import Game
from crazy8_sdk.game.describe import describe, summary
from crazy8_sdk.wire import read_rules, write_rules

plain = Game().rules
lucky = plain.changed(Lucky=[7, "ace"])
assert lucky.to_dict() == plain.to_dict() | {"lucky": ["A", "7"]}
assert read_rules(write_rules(lucky)) == lucky
assert set(describe(lucky)) - set(describe(plain)) == {"An ace or 7 brings luck."}
assert summary(lucky).endswith("; A/7 is lucky")
print(plain.to_dict(), *(write_rules(rules).SerializeToString().hex() for rules in (plain, lucky)), sep="\\n")
"""


def test_rules_survive_the_wire():
    assert [field.name for field in game_pb2.Rules.DESCRIPTOR.fields] == [*FIRST_SETTINGS, "extra"]
    for seed in range(50):
        rules = table_for(*random_variant(random.Random(seed))).rules
        assert read_rules(game_pb2.Rules.FromString(write_rules(rules).SerializeToString())) == rules


def test_a_release_with_one_more_declaration(tmp_path):
    source = shutil.copytree(REPOSITORY / "sdk" / "crazy8_sdk", tmp_path / "crazy8_sdk") / "game" / "rules.py"
    source.write_text(source.read_text().replace("    def __post_init__", LATER + "    def __post_init__"))
    output = subprocess.check_output([sys.executable, "-c", IN_A_LATER_RELEASE], cwd=tmp_path, text=True)
    settings, plain, lucky = output.splitlines()
    ours = table_for(Rules(), 2).rules
    assert (settings, plain) == (str(ours.to_dict()), write_rules(ours).SerializeToString().hex())
    with pytest.raises(RulesError, match=r"newer release \(unknown setting 'lucky'\); upgrade crazy8-arena"):
        read_rules(game_pb2.Rules.FromString(bytes.fromhex(lucky)))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"draws": 2}, "unknown setting 'draws'"),
        ({"draw": "ones"}, "unknown draw value 'ones'"),
        ({"skip": ["emperor"]}, "skip names the rank 'emperor', which the standard deck lacks"),
    ],
)
def test_stored_rules_from_a_later_release_say_to_upgrade(settings, cause):
    with pytest.raises(RulesError, match=re.escape(f"newer release ({cause}); upgrade crazy8-arena")):
        stored_rules(Rules().to_dict() | settings)
