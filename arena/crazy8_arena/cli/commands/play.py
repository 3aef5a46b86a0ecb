"""`arena play`."""

from __future__ import annotations

import contextlib
import secrets
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.bot_files import builds_folder, fetch
from crazy8_arena.cli.interactive.person import Left
from crazy8_arena.cli.interactive.seats import play_in_terminal
from crazy8_arena.cli.options import (
    FileOption,
    RunnerOption,
)
from crazy8_arena.cli.render.output import say
from crazy8_arena.errors import BadInput
from crazy8_arena.match.job import TimeControl, one_match
from crazy8_arena.names import numbered
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.tournament.config import ClockConfig, read_config, read_variants
from crazy8_arena.tournament.variants import resolve_variants
from crazy8_sdk.client.files import read_toml
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.table import MAX_PLAYERS
from crazy8_sdk.suggest import unknown

_RUNNERS = ("process", "sandbox", "docker")


def play(
    context: typer.Context,
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help="One to seven opponents.")],
    variant: Annotated[str | None, typer.Option(metavar="V", help="The variant to play. Default: classic.")] = None,
    seat: Annotated[int, typer.Option(metavar="N", min=0, max=7, help="Your seat. Seat 0 leads.")] = 0,
    seed: Annotated[str | None, typer.Option(metavar="S", help="The same seed gives the same cards.")] = None,
    file: FileOption = None,
    runner: RunnerOption = None,
) -> None:
    if len(bots) >= MAX_PLAYERS:
        raise BadInput(f"a table seats you and at most {MAX_PLAYERS - 1} bots, not {len(bots)}")
    if seat > len(bots):
        raise BadInput(f"the seats at this table are 0 to {len(bots)}, so there is no seat {seat}")
    if runner and runner.lower() not in _RUNNERS:
        raise BadInput(unknown("runner", runner, _RUNNERS))
    variant, rules, clock = _settings(variant, file, len(bots) + 1)
    with tempfile.TemporaryDirectory() as scratch:
        fetched = [fetch(context, ref, Path(scratch)) for ref in bots]
        names, packages = numbered([bot.name for bot in fetched]), [bot.package for bot in fetched]
        names.insert(seat, "You")
        packages.insert(seat, packages[0])  # never started
        name = runner.lower() if runner else "docker" if any(p.image for p in packages) else "process"
        spec = RunnerSpec(name, builds=builds_folder(context))
        job = one_match(variant, rules, seed or secrets.token_hex(8), packages, range(1), clock, spec)
        with contextlib.suppress(Left):
            play_in_terminal(job, names, seat)
        if seed is None:
            say(f"For the same cards again, add --seed {job.seed}")


def _settings(variant: str | None, file: Path | None, players: int) -> tuple[str, Rules, TimeControl]:
    written = read_toml(file) if file else {}
    config = read_variants(written)
    name, rules = next(iter(resolve_variants([variant] if variant else config.variants, config.rules, ()).items()))
    resolve_variants([name], config.rules, [players])
    return name, rules, read_config(ClockConfig, written.get("clock", {})).control()
