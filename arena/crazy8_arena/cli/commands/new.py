"""`arena new`."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.bots.samples import unreserved_name
from crazy8_arena.bots.starters import KITS_FOLDER
from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.render.output import say
from crazy8_arena.errors import BadInput
from crazy8_arena.folders import removed_on_failure
from crazy8_arena.runners.toolchains import LANGUAGES
from crazy8_sdk.client.packing import MANIFEST
from crazy8_sdk.suggest import unknown

KITS = {"python": "bot.py", "js": "bot.js", "java": "Bot.java", "cpp": "bot.cpp", "go": "bot.go"}
"""By the name of its folder in `bots/kits`, the file that a kit's author edits.

The folder's files are copied, less any `.txt` that hides one from our own tools. Its bot.toml lacks only the name.
"""
_OTHER_NAMES = {"py": "python", "javascript": "js", "node": "js", "c++": "cpp", "golang": "go"}


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The bot is named after it.")],
    language: Annotated[str, typer.Option(metavar="|".join(KITS), help="What the bot is written in.")] = "python",
) -> None:

    kit = _OTHER_NAMES.get(language.lower(), language.lower())
    if kit not in KITS:
        raise BadInput(unknown("language", language, KITS))
    name = unreserved_name(Path(os.path.abspath(folder)).name)
    sources = sorted((KITS_FOLDER / kit).iterdir())
    files = {source.name.removesuffix(".txt"): source.read_text(encoding="utf-8") for source in sources}
    files[MANIFEST] = f"name = {json.dumps(name, ensure_ascii=False)}\n{files[MANIFEST]}"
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
    say(f"Made {folder / KITS[kit]}. Next:\n  {check}\n  {run}")
    if kit in LANGUAGES and not shutil.which(program := LANGUAGES[kit][0]):
        say(f"To play it on this machine, first install {program}: it is not on the PATH.")
