"""Small programs that run as a bot would, and report what they could do."""

import contextlib
import functools
import json
import textwrap
import uuid
from unittest import mock

import psutil

from crazy8_arena.bots.package import Package
from crazy8_arena.match.job import TimeControl, one_match
from crazy8_arena.runners.base import Limits
from crazy8_arena.runners.docker import settings as docker_settings
from crazy8_arena.runners.log import Log
from crazy8_arena.runners.registry import runner_for
from crazy8_sdk import Rules
from support.bots import lines_source
from support.cli import wait_until
from support.containers import derived_image, docker, isolated_spec
from support.matches import play_match

# "image" is the docker runner with a bot that is an image of its own.
WAYS = ("sandbox", "docker", "image")
LIMITS = Limits(memory_mb=128, processes=40, cpus=1, scratch_mb=8)
PATIENT = TimeControl(start_s=60, move_ms=1000, reserve_ms=30_000)
FIRST_LEGAL = """
from crazy8_sdk import Bot
class First(Bot):
    def choose(self, view):
        return view.legal[0]
"""

_PRELUDE = """
import json, os, signal, socket, subprocess, sys, time
def say(value):
    print("said:", json.dumps(value), flush=True)
def works(action, *arguments):
    try:
        action(*arguments)
    except OSError:
        return False
    return True
def write(path, megabytes=0):
    with open(path, "ab") as file:
        file.write(b"x" * (megabytes << 20) + b"x")
SOCKET = os.environ["CRAZY8_BOT_ADDRESS"].removeprefix("unix:")
"""
_SERVE = """
from crazy8_sdk.serving.server import serve_file
with open("/tmp/bot.py", "w") as file:
    file.write(sys.argv[1])
serve_file("/tmp/bot.py")
"""


@functools.cache
def _unruly(base):
    return derived_image("unruly", f"FROM {base}\nUSER root\nVOLUME /var/tmp /tmp/ /models")


def eventually(condition, seconds=60):
    """With long pauses, because a condition that runs `docker` would keep a core busy."""
    return wait_until(condition, "it to happen", seconds, longest_pause=0.7)


class Probe:
    def __init__(self, bot, log):
        self.bot, self.log = bot, log

    def said(self):
        """The first thing that it passed to `say`."""

        def heard():
            ended = self.bot.exit()
            line, complete, _ = self.log.text().partition("said:")[2].partition("\n")
            assert complete or not ended, f"it {ended.description}:\n{self.log.text()}"
            return complete and line

        return json.loads(eventually(heard))

    def exit(self):
        return eventually(lambda: self.bot.exit(1))

    def processes(self):
        root = psutil.Process(self.bot.pid())
        return [root, *root.children(recursive=True)]


class Bench(contextlib.ExitStack):
    """Runs bots in one of `WAYS`, from a private data folder, and clears up after them."""

    def __init__(self, way, folder, **settings):
        super().__init__()
        self.way = way
        self.spec = isolated_spec("docker" if way == "image" else way, **{"limits": LIMITS, **settings})
        self.runner = runner_for(self.spec)
        self.data = folder / "data"
        self.data.mkdir(mode=0o700)
        self._commands = {}
        if way == "image":
            self.enter_context(mock.patch.object(docker_settings, "for_image", self._with_command))

    def files(self, files, **how):
        folder = self.data / uuid.uuid4().hex
        folder.mkdir()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755)
        return Package(folder, folder.name, **how)

    def _unruly_image(self, *command, **how):
        """Building an image takes seconds. So programs share one, and each one's tag stands for its CMD."""
        tag = f"crazy8-test-probe:{uuid.uuid4().hex}"
        docker("tag", _unruly(self.spec.image), tag)
        self.callback(docker, "rmi", "--force", tag)
        self._commands[tag] = {"Cmd": command}
        return self.files({}, image=tag, **how)

    def _with_command(self, spec, image, *rest, for_image=docker_settings.for_image):
        return for_image(spec, image, *rest) | self._commands.get(image.name, {})

    def program(self, code):
        """A bot that only runs `code`. It has the names in `_PRELUDE`."""
        code = _PRELUDE + textwrap.dedent(code)
        if self.way == "image":
            return self._unruly_image("python3", "-c", code)
        return self.files({"probe.py": code}, command=("python3", "probe.py"))

    def player(self, code):
        """A bot that `code` defines as a class."""
        code = _PRELUDE + textwrap.dedent(code)
        if self.way == "image":
            return self._unruly_image("python3", "-c", _PRELUDE + _SERVE, code)
        return self.files({"bot.py": code}, entry="bot.py")

    def speaker(self, *parts, **more):
        """A bot that speaks lines, from the parts of `lines_source`."""
        code = lines_source(*parts, **more)
        if self.way == "image":
            return self._unruly_image("python3", "-c", code, speaks_lines=True)
        return self.files({"bot.py": code}, command=("python3", "bot.py"), speaks_lines=True)

    def start(self, bot):
        """`bot` is a package, or a program's code."""
        log = Log()
        running = self.runner.start(self.program(bot) if isinstance(bot, str) else bot, log)
        self.callback(running.stop)
        return Probe(running, log)

    def play(self, package, deals=3, clock=PATIENT, progress=lambda games: None):
        """`package` in seat 0, against a plain bot."""
        seats = (package, self.files({"bot.py": FIRST_LEGAL}, entry="bot.py"))
        job = one_match("classic", Rules.preset("classic"), "seed", seats, range(deals), clock, self.spec)
        return play_match(job, progress)
