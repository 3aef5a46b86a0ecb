"""`arena new`."""

from __future__ import annotations

import contextlib
import json
import os
from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.bots.samples import unreserved_name
from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.render.output import say
from crazy8_arena.errors import BadInput
from crazy8_arena.folders import removed_on_failure


def new(folder: Annotated[Path, typer.Argument(metavar="DIR", help="The bot is named after it.")]) -> None:

    name = unreserved_name(Path(os.path.abspath(folder)).name)
    templates = sorted((Path(__file__).parents[1] / "template").glob("*.txt"))
    files = {template.stem: template.read_text(encoding="utf-8") for template in templates}
    files["bot.toml"] = f'name = {json.dumps(name, ensure_ascii=False)}\nentry = "bot.py"\n'
    if taken := [file for file in files if os.path.lexists(folder / file)]:
        raise BadInput(f"{folder / taken[0]} already exists; choose another folder")
    try:
        with removed_on_failure(folder), contextlib.ExitStack() as undo:
            folder.mkdir(parents=True, exist_ok=True)
            for file, text in files.items():
                undo.callback((folder / file).unlink, missing_ok=True)
                (folder / file).write_text(text, encoding="utf-8", newline="\n")
            undo.pop_all()
    except OSError as error:
        raise BadInput(f"cannot make {folder}: {error.strerror}") from None
    check, run = arena_command("check", folder), arena_command("run", folder, "random", "greedy")
    say(f"Made {folder / 'bot.py'}. Next:\n  {check}\n  {run}")
