"""Worker processes can call a bot's own functions, and be sent its views."""

import pytest

from crazy8_arena.bots.manifest import read_package
from crazy8_arena.runners.base import Limits
from support.bots import bot_source
from support.matches import play, sample
from support.probes import Bench

TOP = """
    import concurrent.futures, dataclasses, functools, multiprocessing, random
    from crazy8_sdk import Game

    @dataclasses.dataclass
    class Found:
        action: Action

    @functools.cache
    def first():
        return 0

    def think(bot, view):
        return Found(Game.sample(view, bot.rng).legal[first()])
"""
LOAD = """
    @classmethod
    def load(cls):
        import joblib

        contexts = [multiprocessing.get_context(method) for method in ("fork", "spawn", "forkserver")]
        POOLS.extend(context.Pool(1) for context in contexts)
        EXECUTORS.extend(concurrent.futures.ProcessPoolExecutor(1, context) for context in contexts[:2])
        cls.jobs = staticmethod(lambda *work: joblib.Parallel(n_jobs=2)(joblib.delayed(think)(*work) for _ in "ab"))
"""
CHOOSE = """
    found = [pool.apply(think, (self, view)) for pool in POOLS]
    found += [executor.submit(think, self, view).result() for executor in EXECUTORS]
    found += self.jobs(self, view)
    assert found == [Found(view.legal[0])] * 7
    return found[0].action
"""
SOURCE = bot_source(CHOOSE, TOP + "    POOLS, EXECUTORS = [], []", LOAD)


def test_in_the_process_runner_whatever_the_file_is_called(tmp_path):
    (tmp_path / "random.py").write_text(SOURCE)
    (tmp_path / "bot.toml").write_text("entry = 'random.py'")
    result = play(read_package(tmp_path), sample("random"), deals=2, start_s=60, reserve_ms=60_000)
    assert (result.start_errors, result.faults, result.logs[0]) == ([None, None], [], "")


@pytest.mark.usefixtures("sandbox")
def test_in_the_sandbox(tmp_path):
    with Bench("sandbox", tmp_path, limits=Limits()) as bench:
        result = bench.play(bench.files({"bot.py": SOURCE}, entry="bot.py"), deals=2)
    assert (result.start_errors, result.faults, result.logs[0]) == ([None, None], [], "")
