"""Commands for starting a bot."""

from __future__ import annotations

import json
import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crazy8_arena.cli.common import (
    BotArgument,
    Format,
    FormatOption,
    PlayersOption,
    RunnerOption,
    VariantsOption,
    connect,
    say,
)
from crazy8_arena.errors import BadInput
from crazy8_arena.text import markdown_cell, printable

if TYPE_CHECKING:
    from crazy8_sdk import Rules
    from crazy8_sdk.client.results import Verdict

commands = typer.Typer()

_OUTPUT_SHOWN = 2000


@commands.command()
def new(folder: Annotated[Path, typer.Argument(metavar="DIR", help="The bot is named after it.")]) -> None:
    """Make a folder with a working bot and its tests."""
    from crazy8_arena.bots.samples import unreserved_name

    name = unreserved_name(Path(os.path.abspath(folder)).name)
    templates = sorted((Path(__file__).parent / "template").glob("*.txt"))
    files = {template.stem: template.read_text(encoding="utf-8") for template in templates}
    files["bot.toml"] = f'name = {json.dumps(name, ensure_ascii=False)}\nentry = "bot.py"\n'
    if taken := [file for file in files if os.path.lexists(folder / file)]:
        raise BadInput(f"{folder / taken[0]} already exists; choose another folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"cannot make {folder}: {error.strerror}") from None
    path = shlex.quote(str(folder))
    say(f"Made {folder / 'bot.py'}. Next:\n  arena check {path}\n  arena run {path} random greedy")


@commands.command()
def check(
    context: typer.Context,
    bot: BotArgument,
    variant: VariantsOption = None,
    players: PlayersOption = None,
    runner: RunnerOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Play a few games with a bot, and report any fault. Nothing is stored."""
    from crazy8_arena.cli.output import show_one

    with connect(context) as session:
        verdict = session.client.check(bot, variant or (), players or (), runner)
    if format in (Format.JSON, Format.CSV):
        show_one(verdict, {}, format)
    else:
        show_verdict(verdict)
    if not verdict.passed:
        raise BadInput(f"{verdict.bot} failed the check: {verdict.problem}")


def show_verdict(verdict: Verdict) -> None:
    """All but the problem, which is the command's error."""
    output = verdict.output.rstrip()
    if output and output[-200:] not in (verdict.problem or ""):
        say(f"{verdict.bot} printed:\n{'[...]' if len(output) > _OUTPUT_SHOWN else ''}{output[-_OUTPUT_SHOWN:]}\n")
    if verdict.passed:
        games = f"{verdict.games} games ({', '.join(verdict.played)})"
        print(printable(f"{verdict.bot} passed: no faults in {games}, and {verdict.wins} wins against random."))
    if verdict.warning:
        say(f"warning: {verdict.warning}")


@commands.command()
def variants(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", show_default=False, help="Explain this one.")] = None,
    file: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Use the variants of this tournament or ladder file.")
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """List the variants, or explain one in plain sentences."""
    from crazy8_arena.cli.output import Column, show_csv, show_json, show_table
    from crazy8_sdk.game.describe import describe, summary

    found = _variants(name, file)
    rows = [{"name": key, "summary": summary(rules), "rules": rules.to_dict()} for key, rules in found.items()]
    if name and len(found) == 1:
        ((key, rules),) = found.items()
        sentences = describe(rules)
        if format is Format.JSON:
            show_json(rows[0] | {"description": sentences})
        elif format is Format.CSV:
            show_csv(["setting", "value"], rules.to_dict().items())
        else:
            text = markdown_cell if format is Format.MARKDOWN else printable
            print("\n".join([text(key), "", *(f"- {text(sentence)}" for sentence in sentences)]))
    elif format is Format.JSON:
        show_json(rows)
    elif format is Format.CSV:
        show_csv(["name", "summary"], ([row["name"], row["summary"]] for row in rows))
    else:
        show_table(
            rows, [Column("Variant", lambda row: row["name"]), Column("Rules", lambda row: row["summary"])], format
        )


def _variants(name: str | None, file: Path | None) -> dict[str, Rules]:
    from crazy8_arena.tournament.variants import resolve_variants
    from crazy8_sdk.game.presets import PRESETS

    if file is None:
        return resolve_variants([name] if name else list(PRESETS), {}, ())
    from crazy8_arena.tournament.config import read_variants
    from crazy8_sdk.client.files import read_toml

    config = read_variants(read_toml(file))
    return resolve_variants([name] if name else config.variants, config.rules, ())
