"""Writing small bots for tests."""

import textwrap
from pathlib import Path


def bot_source(choose="return view.legal[0]", top="", members=""):
    """A bot from the body of its `choose`, code for the top of its file, and more members for its class."""
    return (
        "import os, sys, time\nfrom crazy8_sdk import Action, Bot, Card\n"
        f"{textwrap.dedent(top)}\n\n"
        f"class Tested(Bot):\n{textwrap.indent(textwrap.dedent(members), '    ')}\n"
        f"    def choose(self, view):\n{textwrap.indent(textwrap.dedent(choose), '        ')}\n"
    )


def lines_source(turn="reply(choice=0)", top="", setup="reply(ready=True)", game_over="pass"):
    """A program that speaks lines, from what it does with each type of `message`, and code for the top of its file."""
    handlers = {"setup": setup, "turn": turn, "game_over": game_over}
    return (
        "import json, os, random, sys, time\n"
        "def write(data):\n    sys.stdout.buffer.write(data)\n    sys.stdout.flush()\n"
        "def reply(**fields):\n    write(json.dumps(fields).encode() + b'\\n')\n"
        f"{textwrap.dedent(top)}\n"
        "for line in sys.stdin:\n    message = json.loads(line)\n"
    ) + "".join(
        f"    if message['type'] == {kind!r}:\n{textwrap.indent(textwrap.dedent(code), ' ' * 8)}\n"
        for kind, code in handlers.items()
    )


def write_bot(path, choose="return view.legal[0]", top="", members=""):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(bot_source(choose, top, members), encoding="utf-8", newline="\n")
    return path


def write_built_bot(folder, steps="", build='["python3", "make.py"]', start=None):
    """A bot that cannot start unbuilt. Its build leaves a `stamp` that no other has, and then runs `steps`."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    start = start or 'command = ["python3", "made.py"]\nprotocol = "lines"'
    (folder / "bot.toml").write_text(f"build = {build}\n{start}\n")
    (folder / "source.txt").write_text(lines_source())
    (folder / "make.py").write_text(
        "import os, shutil, sys, time\nshutil.copy('source.txt', 'made.py')\n"
        f"with open('stamp', 'w') as file: file.write(os.urandom(8).hex())\n{textwrap.dedent(steps)}\n"
    )
    return folder
