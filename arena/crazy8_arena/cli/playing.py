"""`arena play`: one game between a person and bots, which run in their own processes as in a match."""

from __future__ import annotations

import contextlib
import secrets
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import typer

from crazy8_arena.cli.common import say
from crazy8_arena.cli.fetching import fetch
from crazy8_arena.cli.interactive.person import Left
from crazy8_arena.cli.interactive.seats import play_with_person
from crazy8_arena.errors import BadInput
from crazy8_arena.match.job import MatchJob, TimeControl
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.tournament.config import ClockConfig, read_config, read_variants
from crazy8_arena.tournament.variants import resolve_variants
from crazy8_sdk.client.files import read_toml
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.table import MAX_PLAYERS
from crazy8_sdk.suggest import unknown

_RUNNERS = ("process", "sandbox", "docker")


def play_game(
    context: typer.Context,
    refs: Sequence[str],
    variant: str | None,
    seat: int,
    seed: str | None,
    file: Path | None,
    runner: str | None,
) -> None:
    if len(refs) >= MAX_PLAYERS:
        raise BadInput(f"a table seats you and at most {MAX_PLAYERS - 1} bots, not {len(refs)}")
    if seat > len(refs):
        raise BadInput(f"the seats at this table are 0 to {len(refs)}, so there is no seat {seat}")
    if runner and runner.lower() not in _RUNNERS:
        raise BadInput(unknown("runner", runner, _RUNNERS))
    variant, rules, clock = _settings(variant, file, len(refs) + 1)
    with tempfile.TemporaryDirectory() as scratch:
        bots = [fetch(context, ref, Path(scratch)) for ref in refs]
        names, packages = _numbered([bot.name for bot in bots]), [bot.package for bot in bots]
        names.insert(seat, "You")
        packages.insert(seat, packages[0])  # never started
        spec = RunnerSpec(runner.lower() if runner else "docker" if any(p.image for p in packages) else "process")
        job = MatchJob(variant, rules, seed or secrets.token_hex(8), tuple(packages), range(1), clock, spec)
        with contextlib.suppress(Left):
            play_with_person(job, names, seat)
        if seed is None:
            say(f"For the same cards again, add --seed {job.seed}")


def _settings(variant: str | None, file: Path | None, players: int) -> tuple[str, Rules, TimeControl]:
    written = read_toml(file) if file else {}
    config = read_variants(written)
    name, rules = next(iter(resolve_variants([variant] if variant else config.variants, config.rules, ()).items()))
    resolve_variants([name], config.rules, [players])
    return name, rules, read_config(ClockConfig, written.get("clock", {})).control()


def _numbered(names: Sequence[str]) -> list[str]:
    counts = Counter(names)
    return [f"{name}#{names[: at + 1].count(name)}" if counts[name] > 1 else name for at, name in enumerate(names)]
