"""`arena variants`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.options import FormatOption
from crazy8_arena.cli.render.output import Column, Format, show_csv, show_json, show_table
from crazy8_arena.text import markdown_cell, printable
from crazy8_arena.tournament.config import read_variants
from crazy8_arena.tournament.variants import resolve_variants
from crazy8_sdk import Rules
from crazy8_sdk.client.files import read_toml
from crazy8_sdk.game.describe import describe, summary
from crazy8_sdk.game.presets import PRESETS


def variants(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", show_default=False, help="Explain this one.")] = None,
    file: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Use the variants of this tournament or ladder file.")
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:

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

    if file is None:
        return resolve_variants([name] if name else list(PRESETS), {}, ())

    config = read_variants(read_toml(file))
    return resolve_variants([name] if name else config.variants, config.rules, ())
