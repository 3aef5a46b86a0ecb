"""Classes as bots. The cells run in IPython, whose main module has no file, as in a notebook."""

import sys
import textwrap
import zipfile

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Options
from crazy8_sdk import ArenaError, Client
from crazy8_sdk.client import classes

IMPORTS = "import dataclasses, enum, functools, threading\nimport numpy as np\nfrom crazy8_sdk import Bot\n"
HELPERS = """
import tactics
from tactics import shift

class Mood(enum.Enum):
    BOLD = 1

@dataclasses.dataclass
class Weights:
    values: np.ndarray

@functools.singledispatch
def unused(thing): ...

weights = Weights(np.arange(3))

def total():
    return int(weights.values.sum()) + Mood.BOLD.value + tactics.ONE + shift(0)
"""
MAKER = """
token = "c8_secret"

def make(step):
    class Mine(Bot):
        extra = 0
        def choose(self, view):
            self.note(total() + step + self.extra)
            return view.legal[0]
    return Mine

Mine = make(100)
"""


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    data = tmp_path_factory.mktemp("classes")
    with running_arena(data, Options(workers=1)) as (_, socket), Client(f"unix:{socket}", "") as client:
        yield client


@pytest.fixture
def cell(tmp_path, monkeypatch):
    """Runs a cell, and returns the notebook's variables. A module of the author's lies beside the notebook."""
    (tmp_path / "tactics.py").write_text("ONE = 1\ndef shift(number):\n    return number + 10 * ONE\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}), ipython_dir=str(tmp_path))

    def run(text):
        shell.run_cell(textwrap.dedent(text), store_history=True).raise_error()
        return shell.user_ns

    run(IMPORTS)
    yield run
    sys.modules.pop("tactics", None)


def notes(arena, tournament):
    return {note["text"] for game in tournament.games() for note in arena.game(game.game)["notes"]}


def test_a_class_plays_as_it_stands_with_all_that_it_uses(arena, cell):
    cell(HELPERS)
    cell(MAKER)
    mine = cell("Mine.extra = 1000; weights.values[0] = 5")["Mine"]
    tournament = arena.run(bots=[mine, "random"], deals=2, seed=1).wait()
    assert notes(arena, tournament) == {"1120"}
    assert len(tournament.games(bot=mine)) == 4
    assert all(action == view.legal[0] for view, action in tournament.decisions(bot=mine))
    assert arena.logs(mine).fault_count == 0

    arena.download("Mine", "mine.zip")
    with zipfile.ZipFile("mine.zip") as stored:
        everything = b"".join(map(stored.read, stored.namelist()))
    assert b"self.note(total() + step + self.extra)" in everything
    assert b"c8_secret" not in everything


def test_cached_functions_and_properties_go_along(arena, cell, tmp_path):
    (tmp_path / "tactics.py").write_text("import functools\n@functools.cache\ndef two(): return 2\n")
    mine = cell("""
        import math
        from tactics import two
        from urllib.parse import urlsplit  # which its library caches

        @functools.lru_cache(maxsize=7)
        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)

        comb, fib.terms = functools.cache(math.comb), 80

        class Cached(Bot):
            @functools.cached_property
            def size(self):
                return fib.cache_info().maxsize

            @staticmethod
            @functools.cache
            def host():
                return urlsplit("//h").netloc

            def choose(self, view):
                self.note(f"{fib(fib.terms)} {two()} {comb(4, 2)} {self.size} {self.host()}")
                return view.legal[0]
    """)["Cached"]
    assert notes(arena, arena.run(bots=[mine, "random"], deals=1, seed=1).wait()) == {"23416728348467685 2 6 7 h"}


def test_a_function_that_python_made_and_cannot_copy_is_named(cell):
    mine = cell("""
        @functools.singledispatch
        def worth(thing): ...

        class Mine(Bot):
            def choose(self, view):
                return worth(view)
    """)["Mine"]
    with pytest.raises(ArenaError, match="it uses worth, which cannot be copied"):
        classes.pack_class(mine, "it")


def test_running_a_cell_again_makes_no_new_version_but_a_change_does(cell):
    def packed(*texts):
        for text in texts:
            mine = cell(text)["Mine"] if "Mine" in text else cell(text)
        with zipfile.ZipFile(classes.pack_class(mine, "it")._zip) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    first = packed(HELPERS, MAKER)
    assert packed("pass", HELPERS, MAKER) == first
    assert packed("Mine.extra = 1") != first


def test_two_classes_of_one_name_can_be_compared_but_not_ranked(arena, cell):
    cell(HELPERS)
    new, old = map(cell(MAKER)["make"], (200, 300))
    assert notes(arena, arena.compare(new, old, max_deals=2).wait()) == {"215", "315"}
    with pytest.raises(ArenaError, match=r"two bots are called Mine.*setting the class's __name__"):
        arena.run(bots=[new, old])


def test_a_sample_can_be_extended_and_a_traceback_shows_the_cell(arena, cell):
    greedy = cell(
        """
        from crazy8_sdk.testing import load_bot

        class Greedy(load_bot("tracker")):
            def choose(self, view):
                assert super().choose(view) in view.legal
                return 1 / 0
        """
    )["Greedy"]
    verdict = arena.check(greedy, ["classic"], [2])
    assert (verdict.bot, verdict.passed) == ("my-Greedy", False)
    assert "in choose\n    return 1 / 0" in verdict.problem


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("guard = threading.Lock()\nclass B(Bot):\n def choose(self, view): guard.acquire()", "it uses guard, which"),
        ("class B(Bot): moves = (n for n in [1])", r"it uses B\.moves, which cannot be copied.*generator"),
        ("class B(Bot):\n def choose(self, view): import tactics", "B.choose imports tactics when it is called"),
        ("class B(Bot): table = np.zeros(2 << 20)", "B and the data that it uses pass the limit of 1 MB"),
        ("class B: pass", "must extend crazy8_sdk.Bot"),
        ("class B(Bot): pass\nB = B()", "the class B itself, not an instance"),
        ("def B(view): return view.legal[0]", "is not a bot: give a name, a path, or a class"),
    ],
)
def test_what_cannot_be_sent_is_named(arena, cell, monkeypatch, text, complaint):
    monkeypatch.setattr(classes, "MAX_UNPACKED_MB", 1)
    with pytest.raises(ArenaError, match=complaint):
        arena.run(bots=[cell(text)["B"], "random"])
