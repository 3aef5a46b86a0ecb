"""Finding out that a runner works, and what its bots can import, by running a bot that says so."""

from __future__ import annotations

import contextlib
import hashlib
import json
import tempfile
from pathlib import Path

from crazy8_arena.bots.package import Package
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners.base import Exit, Runner
from crazy8_arena.runners.log import Log

_TIMEOUT = 120
MARK = "found: "
_LIBRARIES = f"""
import hashlib, importlib.metadata, json, os, pathlib, platform
import crazy8_sdk
import numpy  # every Python bot is promised it
found = {{each.name: each.version for each in importlib.metadata.distributions() if each.name}}
# An image holds a copy of the SDK, which has no version of its own.
sources = sorted(pathlib.Path(crazy8_sdk.__file__).parent.rglob("*.py"))
code = b"".join(path.read_bytes() for path in sources).replace(b"\\r\\n", b"\\n")
found["crazy8-sdk"] = hashlib.sha256(code).hexdigest()[:8]
print({MARK!r} + json.dumps({{"python": platform.python_version(), **found}}))
os._exit(0)
"""


def libraries(runner: Runner, remedy: str) -> dict[str, str]:
    """`remedy` is what to do if the runner works but a Python bot does not."""
    log = Log()
    found, ended = ask(runner, _LIBRARIES, log)
    if found:
        return found
    what = ended.description if ended else "did not start"
    advice = "Raise the memory limit." if ended and ended.out_of_memory else remedy
    raise ArenaFailure(f"{log.since(0, 500)}\nA trial bot {what}. {advice}".lstrip())


def ask(runner: Runner, source: str, log: Log) -> tuple[dict[str, str] | None, Exit | None]:
    """Runs `source` as a bot. Gives the JSON that it printed after `MARK`, if any, and how it ended."""
    with tempfile.TemporaryDirectory(prefix="crazy8-") as private:
        folder = Path(private, "trial")
        folder.mkdir()
        (folder / "bot.py").write_text(source)
        for path in (folder, folder / "bot.py"):
            path.chmod(0o755)
        bot = runner.start(Package(folder, hashlib.sha256(source.encode()).hexdigest(), entry="bot.py"), log)
        try:
            ended = bot.exit(_TIMEOUT)
        finally:
            bot.stop()
    log.settle()
    with contextlib.suppress(ValueError):
        return json.loads(log.text().partition(MARK)[2].partition("\n")[0]), ended
    return None, ended
