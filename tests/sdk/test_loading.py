"""A bot's class may be defined in any ordinary way."""

import random
import sys
import textwrap

import pytest

from crazy8_sdk import Bot
from crazy8_sdk.loading import LoadError
from crazy8_sdk.testing import load_bot, play_game, position

CHOOSING = """
import abc, dataclasses, functools, typing
import attrs, pydantic
from crazy8_sdk import Bot

T = typing.TypeVar("T")

def choose(self, view):
    self.note(self.rng.random())
    return self.rng.choice(view.plays or view.legal)

class Choosing:
    choose = choose

def wrong(self, view):
    raise AssertionError("the wrong class was taken")

def make(base=Bot):
    class Made(base):
        choose = choose
    return Made
"""
FIELDS = "seen: list = dataclasses.field(default_factory=list); choose = choose"
WAYS = {
    "dataclass": f"@dataclasses.dataclass\nclass Mine(Bot): {FIELDS}",
    "frozen": f"@dataclasses.dataclass(frozen=True)\nclass Mine(Bot): {FIELDS}",
    "frozen with slots": f"@dataclasses.dataclass(frozen=True, slots=True, kw_only=True)\nclass Mine(Bot): {FIELDS}",
    "slots": "class Mine(Bot): __slots__ = ('seen',); choose = choose",
    "a slot for rng": "class Mine(Bot): __slots__ = ('rng', 'seen'); choose = choose",
    "attrs": "@attrs.define\nclass Mine(Bot): seen: list = attrs.Factory(list); choose = choose",
    "frozen attrs": "@attrs.frozen\nclass Mine(Bot): depth: int = 2; choose = choose",
    "pydantic": "class Mine(Bot, pydantic.BaseModel): depth: int = 2; choose = choose",
    "pydantic first": "class Mine(pydantic.BaseModel, Bot, frozen=True, extra='forbid'): n: int = 2; choose = choose",
    "pydantic dataclass": f"@pydantic.dataclasses.dataclass\nclass Mine(Bot): {FIELDS}",
    "pydantic hook": """
        class Mine(pydantic.BaseModel, Bot):
            choose = choose
            def model_post_init(self, context): self.rng.getstate()
    """,
    "abstract": """
        class Base(Bot, abc.ABC):
            choose = wrong
            @abc.abstractmethod
            def merit(self): ...
        class Unfinished(Base): ...
        class Mine(Base): choose = merit = choose
    """,
    "generic": "class Base(Bot, typing.Generic[T]): choose = wrong\nclass Mine(Base[int]): choose = choose",
    "protocol": "class Plays(typing.Protocol):\n def choose(self, view): ...\nclass Mine(Choosing, Plays, Bot): ...",
    "metaclass": """
        class Supplying(type):
            def __call__(cls): return super().__call__(choose)
        class Mine(Bot, metaclass=Supplying):
            def __init__(self, how): self.how = how
            def choose(self, view): return self.how(self, view)
    """,
    "own __new__": """
        class Mine(Bot):
            def __new__(cls):
                bot = super().__new__(cls)
                bot.how = choose
                return bot
            def choose(self, view): return self.how(self, view)
    """,
    "subclass hook": """
        class Base(Bot):
            def __init_subclass__(cls, how): cls.choose = how
        class Mine(Base, how=choose): ...
    """,
    "mixin first": "class Mine(Choosing, Bot): ...",
    "mixin last": "class Mine(Bot, Choosing): ...",
    "built on dict": "class Mine(Bot, dict): choose = choose",
    "built on a tuple": "class Weights(typing.NamedTuple): keep: int = 2\nclass Mine(Weights, Bot): choose = choose",
    "method of the instance": "class Mine(Bot):\n choose = wrong\n def __init__(s): s.choose = lambda v: choose(s, v)",
    "holding another bot": """
        class _Inner(Bot):
            choose = wrong
            def __init__(self): self.rng.random()
        class Mine(Bot):
            choose = choose
            def __init__(self): self.inner = _Inner()
    """,
    "private subclass": "class Mine(Bot): choose = choose\nclass _Rollout(Mine): choose = wrong",
    "imported": "from neighbour_bot import Theirs",
    "beside an import": "from neighbour_bot import Theirs\nTheirs.choose = wrong\nclass Mine(Bot): choose = choose",
    "factory": "Mine = make()",
    "factory, twice": "_Other, Mine = make(), make()\n_Other.choose = wrong",
    "factory on an own base": "class Base(Bot): choose = wrong\nMine = make(Base)",
    "type": "Mine = type('Mine', (Bot,), {'choose': choose})",
    "two names": "class Mine(Bot): choose = choose\nEntry = Mine",
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "neighbour_tools.py").write_text(CHOOSING)
    (tmp_path / "neighbour_bot.py").write_text("from neighbour_tools import *\nclass Theirs(Bot): choose = choose")

    def load(source):
        (tmp_path / "bot.py").write_text(f"from neighbour_tools import *\n{textwrap.dedent(source)}")
        return load_bot(tmp_path / "bot.py")

    yield load
    for name in ("neighbour_tools", "neighbour_bot"):
        sys.modules.pop(name, None)


class Plain(Bot):
    def choose(self, view):
        self.note(self.rng.random())
        return self.rng.choice(view.plays or view.legal)


@pytest.mark.parametrize("way", WAYS)
def test_it_plays_as_a_plain_class_does(load, way):
    bot = load(WAYS[way])
    game, plain = play_game([bot, bot]), play_game([Plain, Plain])
    assert (game.events, game.notes) == (plain.events, plain.notes)
    view = position("8H 3C KS", "9C")
    assert bot().choose(view) == Plain().choose(view)


def test_rng_is_the_games_own_inside_init():
    class Early(Plain):
        def __init__(self):
            self.first = self.rng.random()

    assert Early().first == random.Random(0).random()
    assert str(play_game([Early, Early]).bots[0].first) == play_game([Plain, Plain]).notes[0]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("One, Two = make(), make()", r"several bots \(One, Two\)"),
        ("@attrs.define\nclass Mine(Bot): depth: int; choose = choose", "without arguments.*'depth'"),
    ],
)
def test_a_class_that_cannot_play_is_refused(load, source, cause):
    with pytest.raises(LoadError, match=cause):
        load(source)
