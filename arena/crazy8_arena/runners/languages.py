"""Finding the languages that a runner's bots can use, by running a bot that tries each."""

from __future__ import annotations

from functools import lru_cache

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.runners.log import Log
from crazy8_arena.runners.probe import MARK, ask
from crazy8_arena.runners.registry import runner_for
from crazy8_arena.runners.toolchains import LANGUAGES

_BOT = f"""
import contextlib, json, os, platform, re, shutil, subprocess
found = {{"python": platform.python_version()}}
for language, (program, *words) in {LANGUAGES!r}.items():
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        said = subprocess.check_output([shutil.which(program) or program, *words], stderr=subprocess.STDOUT, timeout=15)
        # What stands in brackets is a distribution's own number, and Java first repeats its options.
        version = re.search(rb"\\d+(\\.\\d+)+|(?<=javac )\\d+", re.sub(rb"\\(.*?\\)|Picked up.*", b"", said))
        found[language] = version[0].decode() if version else "unknown"
print({MARK!r} + json.dumps(found), flush=True)
os._exit(0)
"""


def find_languages(spec: RunnerSpec) -> dict[str, str]:
    """With their versions. They are looked for again once one has been installed or replaced."""
    try:
        return dict(_found(spec, runner_for(spec).toolchain("make")))
    except ArenaFailure:  # the rest of what an arena tells about itself is still of use
        return {}


@lru_cache(8)
def _found(spec: RunnerSpec, toolchain: str) -> dict[str, str]:
    if found := ask(runner_for(spec), _BOT, Log())[0]:
        return found
    raise ArenaFailure("cannot find the languages")
