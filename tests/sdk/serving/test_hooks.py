"""The optional parts of a bot, through real processes."""

import subprocess
import sys

import pytest

from crazy8_arena.bots.manifest import read_package
from crazy8_sdk import Rules
from support.bots import write_bot
from support.matches import Bots, play, sample


@pytest.fixture
def bots(tmp_path):
    return Bots(tmp_path)


def test_load_runs_once_and_each_game_has_its_own_instance(bots):
    members = """
        @classmethod
        def load(cls):
            print("loaded")

        def __init__(self):
            self.last_move = -1

        def game_over(self, result):
            print("over", result.won, type(result.history[-1]).__name__)
    """
    choose = "assert view.move > self.last_move; self.last_move = view.move; return view.legal[0]"
    result = play(sample("random"), bots.python(choose, members=members), deals=30)
    assert not result.faults
    assert result.logs[1].count("loaded") == 1
    assert result.logs[1].count("over True RoundEnd") == result.places[1::2].count(1)
    assert result.logs[1].count("over") == 30


def test_an_error_in_game_over_is_logged_but_costs_nothing(bots):
    result = play(bots.python(members="def game_over(self, result): sys.exit('bye')"), sample("random"), deals=2)
    assert not result.faults
    assert result.logs[0].count("SystemExit: bye") == 2


def test_choose_batch_gets_many_views_and_a_failure_costs_only_its_own_games(bots):
    members = """
        batch_size = 8

        @classmethod
        def choose_batch(cls, bots, views):
            print(len(views))
            assert not any(view.move == 0 and str(view.top).startswith("K") for view in views)
            return [view.legal[0] for view in views]
    """
    batched = play(bots.python("raise NotImplementedError", members=members), sample("random"), deals=60)
    single = play(
        bots.python("assert view.move or not str(view.top).startswith('K'); return view.legal[0]"),
        sample("random"),
        deals=60,
    )
    assert max(map(int, batched.logs[0].split())) == 8
    assert [fault.game for fault in batched.faults] == [fault.game for fault in single.faults] != []
    assert batched.records == single.records


def test_a_view_shows_the_time_left(bots):
    choose = "before = view.time_left; time.sleep(0.02); print(before, view.time_left); return view.legal[0]"
    log = play(bots.python(choose), sample("random"), deals=1, move_ms=1000, reserve_ms=60_000).logs[0]
    before, after = map(float, log.splitlines()[0].split())
    assert 0 < after <= before - 0.02 < 60


def test_a_bot_that_uses_global_randomness_or_set_order_still_repeats(bots):
    bot = bots.python("return random.choice(list(set(view.plays or view.legal)))", "import random")
    assert play(bot, bot).records == play(bot, bot).records


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "has no class that extends crazy8_sdk.Bot"),
        ("class A(Bot): pass", "defines choose"),
        ("class A(Bot):\n def choose(s, v): ...\nclass B(Bot):\n def choose(s, v): ...", "several bots (A, B)"),
        ("class A(Bot):\n def choose(s, v): ...\n def load(s): ...", "A.load belongs to no one game"),
        ("class A(Bot):\n def choose(s, v): ...\n def __init__(s, depth): ...", "made without arguments"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit('no model file')", "no model file"),
    ],
)
def test_a_file_without_one_working_bot_says_so(tmp_path, source, message):
    (tmp_path / "bot.py").write_text(f"from crazy8_sdk import Bot\n{source}")
    assert message in play(read_package(tmp_path), sample("random"), deals=0).start_errors[0]


def test_a_folder_bot_imports_its_modules_and_reads_its_files(tmp_path):
    (tmp_path / "weights.txt").write_text("0")
    (tmp_path / "helper.py").write_text("CHOICE = int(open('weights.txt').read())")
    (tmp_path / "bot.py").write_text(
        "from dataclasses import dataclass\nfrom crazy8_sdk import Bot\nfrom helper import CHOICE\n"
        "open('scribble', 'x')\n"
        "class Base(Bot):\n def choose(self, view): raise NotImplementedError\n"
        "@dataclass\nclass Mine(Base):\n choice: int = CHOICE\n def choose(self, view): return view.legal[self.choice]"
    )
    bot = read_package(tmp_path)
    assert not play(bot, bot).faults
    assert read_package(tmp_path).hash == bot.hash


def test_a_batch_bot_within_its_time_for_each_view_never_runs_out(bots):
    members = """
        batch_size = 500

        @classmethod
        def choose_batch(cls, bots, views):
            time.sleep(0.02 * len(views))
            return [view.legal[0] for view in views]
    """
    rules = Rules(move_limit=1, must_play=False)
    assert not play(bots.python(members=members), sample("random"), deals=100, rules=rules, move_ms=50).faults


def test_all_of_a_bots_code_runs_on_the_main_thread(bots):
    top = "import signal, sqlite3\nBOOK = sqlite3.connect(':memory:')"
    choose = "signal.signal(signal.SIGALRM, print); return view.legal[BOOK.execute('SELECT 0').fetchone()[0]]"
    assert not play(bots.python(choose, top), sample("random"), deals=2).faults


def test_a_model_pickled_by_the_script_loads_and_a_spawned_pool_works(tmp_path):
    top = """
        import multiprocessing, pickle

        class Net:
            choice = 0

        def chosen_by(net):
            return net.choice

        if __name__ == "__main__":
            pickle.dump(Net(), open("net.pickle", "wb"))
    """
    members = """
        @classmethod
        def load(cls):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                cls.choice = pool.apply(chosen_by, [pickle.load(open("net.pickle", "rb"))])
    """
    write_bot(tmp_path / "bot.py", "return view.legal[self.choice]", top, members)
    subprocess.run([sys.executable, "bot.py"], cwd=tmp_path, check=True)
    assert not play(read_package(tmp_path), sample("random"), deals=2).faults
