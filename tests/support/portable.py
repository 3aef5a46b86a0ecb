"""For the tests that run on every system. As a program, it prints the export that they compare theirs with."""

import os
import signal
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from support.bots import write_bot
from support.cli import Cli

WINDOWS = sys.platform == "win32"
NAME = "Zoë 机器人"
CUP = f"""
bots = ["{NAME}", "tracker"]
variants = ["action"]
deals = 40
seed = "the same everywhere"
clock.move_ms = 60000
"""
# Its choices depend on all that could differ by system: random numbers, the order of a set, and a file's encoding.
_CHOOSE = """
names = list({str(action) for action in view.legal})
wanted = names[(self.rng.randrange(100) + len(WORDS)) % len(names)]
return next(action for action in view.legal if str(action) == wanted)
"""
_CTRL_C = """
import ctypes, sys
console = ctypes.windll.kernel32
console.FreeConsole()
assert console.AttachConsole(int(sys.argv[1])) and console.SetConsoleCtrlHandler(None, True)
assert console.GenerateConsoleCtrlEvent(0, 0)
"""


class Author(Cli):
    """Uses the installed `arena` program, which on Windows starts Python through two launchers."""

    command = (str(Path(sysconfig.get_path("scripts"), "arena")),)

    def play_cup(self):
        write_bot(self.folder / NAME / "bot.py", _CHOOSE, 'WORDS = open("größe.txt").read(); print(WORDS)')
        (self.folder / NAME / "größe.txt").write_bytes("♠ und ♥".encode())
        (self.folder / "cup.toml").write_text(CUP, encoding="utf-8")
        return self("run", "cup.toml")

    def raw(self, *words):
        """What it writes to a pipe, untranslated."""
        return subprocess.run(
            [*self.command, *words], cwd=self.folder, env=self.environment, input=b"", capture_output=True, check=True
        ).stdout


def press_ctrl_c(process):
    """In the console, or the process group, that `Cli.start` gave it."""
    if WINDOWS:
        subprocess.run([sys.executable, "-c", _CTRL_C, str(process.pid)], input=b"", capture_output=True, check=True)
    else:
        os.killpg(process.pid, signal.SIGINT)


def reference_export():
    """With bots started in this system's usual way."""
    with tempfile.TemporaryDirectory() as folder:
        author = Author(folder)
        author.play_cup()
        return author.raw("export")


if __name__ == "__main__":
    sys.stdout.buffer.write(reference_export())
