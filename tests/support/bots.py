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


def write_bot(path, choose="return view.legal[0]", top="", members=""):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(bot_source(choose, top, members), encoding="utf-8")
    return path
