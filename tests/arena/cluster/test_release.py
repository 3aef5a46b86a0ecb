import sys
from pathlib import Path

from crazy8_arena.cluster.release import release
from support.containers import run

PLAYING = """
import sys
import crazy8_arena.workers.worker, crazy8_sdk.serving.server
from crazy8_arena.runners.process import runner
from crazy8_arena.runners.docker import runner
from crazy8_arena.runners.sandbox import runner
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("crazy8")), sep="\\n")
"""


def test_the_digest_covers_all_code_that_plays_or_isolates_a_bot(monkeypatch):
    loaded = set(map(Path, run(sys.executable, "-c", PLAYING).splitlines()))
    digested = set()
    monkeypatch.setattr(Path, "read_bytes", lambda path: digested.add(path) or b"")
    release.__wrapped__()
    assert {path.name for path in loaded - digested} == {"__init__.py", "errors.py"}
