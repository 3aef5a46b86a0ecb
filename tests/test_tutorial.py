"""The tutorial, done as it is written. Every line of output that it shows must be printed."""

import re
import shlex
from pathlib import Path

TUTORIAL = Path(__file__).parent.parent / "docs" / "tutorial.md"


def test_the_tutorial_ends_with_a_better_bot(cli):
    commands = []
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", TUTORIAL.read_text("utf-8"), re.MULTILINE | re.DOTALL):
        if language == "python":
            (cli.folder / "mine" / "bot.py").write_text(text)
        for step in text.split("$ arena ")[1:]:
            line, *shown = step.splitlines()
            command, _, target = line.partition(" > ")
            printed = cli(*shlex.split(command), input="1\n" * 1000).stdout
            if target:
                (cli.folder / target).write_text(printed, encoding="utf-8")
            assert set(shown) <= set(printed.splitlines()), f"{line}\n{printed}"
            commands.append(command.split()[0])
    assert {"new", "run", "replay", "debug", "compare", "verify", "play"} <= set(commands)
    order = [row["bot"] for row in cli.json("ratings", "t1")]
    assert order[:2] == ["saver", "mine"]
