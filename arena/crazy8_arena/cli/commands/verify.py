"""`arena verify`."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from crazy8_arena.cli.options import (
    FormatOption,
)
from crazy8_arena.cli.render.output import Format, say, show, show_json
from crazy8_arena.cli.render.ratings import rating_columns
from crazy8_arena.compare.wording import conclusion
from crazy8_arena.errors import ArenaProblem, BadInput
from crazy8_arena.text import counted, markdown_cell, printable
from crazy8_arena.tune.wording import finding
from crazy8_arena.verify.report import Checked, Report
from crazy8_arena.verify.report import verify as verify_export

_SECONDS_BETWEEN_LINES = 5.0


def verify(
    export: Annotated[
        Path, typer.Argument(metavar="EXPORT", help="A file from `arena export`, perhaps zipped; or - for stdin.")
    ],
    seed_hash: Annotated[
        list[str] | None,
        typer.Option(metavar="HASH", help="The seed hash published at the start. Repeat it for several tournaments."),
    ] = None,
    plan_hash: Annotated[
        list[str] | None,
        typer.Option(metavar="HASH", help="The plan hash, which also covers the bots, schedule and rules. Repeatable."),
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    seeds, plans = _hashes(seed_hash or [], "seed"), _hashes(plan_hash or [], "plan")
    report = verify_export(export, seeds, plans, _Progress())
    if format is Format.JSON:
        show_json(report)
    else:
        _show(report, [*seeds, *plans], format)
    if report.problem_count:
        raise ArenaProblem(f"{export} has {counted(report.problem_count, 'problem')}; the first: {report.problems[0]}")
    if not report.verified:
        unfinished = next(one.tournament for one in report.tournaments if one.status == "unfinished")
        raise ArenaProblem(
            f"{unfinished} had not ended, so its seed is not in the file. Every move is legal, but the deals and the "
            "schedule cannot be checked; export it again when it has ended"
        )


class _Progress:
    def __init__(self) -> None:
        self._due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def __call__(self, games: int) -> None:
        if games % 500 == 0 and time.monotonic() >= self._due:
            self._due = time.monotonic() + _SECONDS_BETWEEN_LINES
            say(f"{games:,} games so far")


def _hashes(given: Sequence[str], kind: str) -> list[str]:
    hashes = [text.strip().lower() for text in given]
    for text in hashes:
        if not re.fullmatch("[0-9a-f]{64}", text):
            raise BadInput(f"{text[:80]!r} is not a {kind} hash, which is 64 hexadecimal digits")
    return hashes


def _show(report: Report, published: Sequence[str], format: Format) -> None:
    for line in _findings(report, published):
        if format is Format.CSV:
            say(line)
        else:
            print(f"- {markdown_cell(line)}" if format is Format.MARKDOWN else printable(line))
    if report.ratings:
        if format is not Format.CSV:
            print()
        show(report.ratings, rating_columns(report.ratings, format), format, "Ratings, recomputed from these games")


def _findings(report: Report, published: Sequence[str]) -> Iterator[str]:
    yield from report.problems
    if more := report.problem_count - len(report.problems):
        yield f"... and {more:,} more."
    if not report.verified:
        return
    checked = report.tournaments
    whose = checked[0].tournament if len(checked) == 1 else counted(len(checked), "tournament")
    yield f"Verified {counted(report.games, 'game')} of {whose}: every deal, move and place, and the schedule."
    for one in checked:
        if one.status == "cancelled":
            yield f"{one.tournament} was cancelled, with {one.games:,} of {one.scheduled_games:,} games played."
        if one.comparison:
            yield f"{one.tournament} is a comparison. Its test, run again, says {conclusion(one.comparison)}."
        if one.tuning:
            yield f"{one.tournament} tunes a bot. Its confirmation, run again, says {finding(one.tuning)}."
        if one.knockout:
            end = f"{one.knockout.winner} won" if one.knockout.winner else "it has no winner"
            yield f"{one.tournament} is a knockout. Its bracket follows from the seeding and the games, and {end}."
    yield from (_on_hashes_of_one(checked[0], published) if len(checked) == 1 else _on_hashes(checked, published))


def _on_hashes_of_one(one: Checked, published: Sequence[str]) -> Iterator[str]:
    if one.plan_hash in published:
        yield "The seed, bots, schedule and rules fit the plan hash that you gave."
        return
    if one.seed_hash in published:
        yield "The seed fits the hash that you gave, which does not cover the bots, schedule or rules."
    else:
        yield f"Seed hash {one.seed_hash}; it should be the one published at the start."
    yield f"Plan hash {one.plan_hash}; it should be the one published at the start."


def _on_hashes(checked: Sequence[Checked], published: Sequence[str]) -> Iterator[str]:
    if not published:
        return
    plans = sum(one.plan_hash in published for one in checked)
    others = [one for one in checked if one.plan_hash not in published]
    seeds = sum(one.seed_hash in published for one in others)
    yield f"The hashes that you gave cover the whole plan of {plans:,}, and only the seed of {seeds:,}."
    if loose := [one.tournament for one in others if one.rated and one.seed_hash not in published]:
        more = f" and {len(loose) - 10:,} more" if len(loose) > 10 else ""
        yield f"Rated, but covered by no hash that you gave: {', '.join(loose[:10])}{more}."
