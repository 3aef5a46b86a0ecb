"""`Param` in a bot's class, and the values that `load_bot` gives it."""

import math

import pytest

from crazy8_sdk import Bot, Param
from crazy8_sdk.loading import LoadError
from crazy8_sdk.params import ParamError, declared, set_values
from crazy8_sdk.testing import load_bot
from support.bots import write_bot

TOP = "import dataclasses\nfrom crazy8_sdk import Param"
MEMBERS = "keep = Param(2.0, low=0, high=10)\ndepth = Param(3, low=1, high=6)"


def test_a_param_reads_as_a_plain_number_and_is_inherited():
    class Weights:
        keep = Param(2, low=0.0, high=10)

    class Mine(Weights, Bot):
        depth = Param(3, low=1, high=6)

    class Deeper(Mine):
        pass

    set_values(Deeper, {"depth": 5.0, "keep": 4})
    assert [repr(value) for value in (Mine().keep, Mine.depth, Deeper().keep, Deeper().depth)] == [
        "2.0",
        "3",
        "4.0",
        "5",
    ]
    assert repr(declared(Deeper)) == "{'keep': Param(2.0, low=0.0, high=10.0), 'depth': Param(3, low=1, high=6)}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("2",), "must be a number, not '2'"),
        ((True,), "write 1 for true"),
        ((math.nan,), "between -1e"),
        ((1.0, 0, math.inf), "high must be a number between"),
        ((10**400,), "between -1e"),
        ((1, 5, 5), r"low \(5\) must be less than high"),
        ((11.0, 0, 10), "must be at most 10, not 11"),
    ],
)
def test_a_bad_declaration_says_why(arguments, message):
    with pytest.raises(ParamError, match=message):
        Param(*arguments)


def test_load_bot_gives_a_folder_its_values_and_a_file_its_defaults(tmp_path):
    file = write_bot(tmp_path / "bot.py", top=TOP, members=MEMBERS)
    (tmp_path / "bot.toml").write_text("[params]\ndepth = 5\nkeep = { value = 1, low = 0, high = 4 }")
    assert [repr((bot.keep, bot.depth)) for bot in map(load_bot, (tmp_path, file))] == ["(1.0, 5)", "(2.0, 3)"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("kep = 1", "unknown parameter 'kep'; did you mean 'keep'"),
        ("depth = 2.5", "depth must be a whole number, not 2.5"),
        ("keep = -1", "keep must be at least 0, not -1"),
    ],
)
def test_a_value_must_suit_the_declaration(tmp_path, line, message):
    write_bot(tmp_path / "bot.py", top=TOP, members=MEMBERS)
    (tmp_path / "bot.toml").write_text(f"[params]\n{line}")
    with pytest.raises(LoadError, match=message):
        load_bot(tmp_path)


@pytest.mark.parametrize(
    "head",
    [
        "@dataclasses.dataclass\nclass Mine(Bot)",
        "@dataclasses.dataclass(slots=True)\nclass Mine(Bot)",
        "@attrs.define\nclass Mine(Bot)",
        "@attrs.define(slots=False)\nclass Mine(Bot)",
        "class Mine(pydantic.BaseModel, Bot)",
    ],
)
def test_a_field_is_refused_for_it_would_keep_its_default_and_the_advice_works(tmp_path, head):
    def loaded(annotation):
        top = "import attrs, dataclasses, pydantic\nfrom typing import ClassVar\nfrom crazy8_sdk import Bot, Param"
        body = f"    keep: {annotation} = Param(2.0)\n    def choose(self, view): ..."
        (tmp_path / "bot.py").write_text(f"{top}\n{head}:\n{body}\n")
        return load_bot(tmp_path)

    (tmp_path / "bot.toml").write_text("[params]\nkeep = 3")
    with pytest.raises(LoadError, match="annotate it as ClassVar"):
        loaded("float")
    assert loaded("ClassVar[float]")().keep == 3
