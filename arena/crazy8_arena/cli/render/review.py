"""A review, as text."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator, Sequence
from dataclasses import fields

from crazy8_arena.cli.advice import arena_command
from crazy8_arena.cli.render.output import Column, Format, say, show_csv, show_json, show_table
from crazy8_arena.ratings import MIN_DEALS
from crazy8_arena.review.findings import Choices, Finding, Interval, Review, Spot
from crazy8_arena.review.reading import Progress
from crazy8_arena.text import counted, markdown_cell, printable

_ROWS_SHOWN = 5


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress]:
    """Only on a terminal."""
    from rich import console, progress

    columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.TimeElapsedColumn()
    screen = console.Console(stderr=True)
    with progress.Progress(*columns, console=screen, transient=True, disable=not sys.stderr.isatty()) as line:
        task = line.add_task("")

        def update(doing: str, done: int, total: int) -> None:
            line.update(task, description=doing, completed=min(done, total - 1), total=total)  # at 100% its clock stops

        yield update


def show_review(review: Review, reference: str, format: Format) -> None:
    """`reference` is as the user wrote it."""
    if format is Format.JSON:
        show_json(review)
    elif format is Format.CSV:
        kinds = review.choices.kinds if review.choices else ()
        show_csv([field.name for field in fields(Finding)], (vars(kind).values() for kind in kinds))
    else:
        _Text(review, format).show()
        _suggest(review, reference)


class _Text:
    def __init__(self, review: Review, format: Format) -> None:
        self._review, self._format = review, format

    def show(self) -> None:
        review = self._review
        faults = f", and lost {review.faults:,} by a fault" if review.faults else ""
        won = f"won {review.wins:,} of {counted(review.games, 'game')} in {review.tournament}{faults}"
        self._line(f"{review.bot}@{review.version} {won}.", apart=False)
        if review.choices:
            self._choices(review.choices)
        else:
            self._line("The moves of these games have been pruned, so its choices cannot be examined.")
        self._spots("Variant", review.variants)
        self._spots("Opponent", review.opponents)
        self._deals()

    def _choices(self, choices: Choices) -> None:
        self._line(_conclusion(choices))
        examined = f"{counted(choices.choices, 'choice')}, in {counted(choices.games, 'game')}"
        unit = " A cost is in games lost per 100." if choices.kinds else ""
        self._line(f"It differed from {choices.reference} in {choices.disagreements:,} of {examined}.{unit}")
        columns = [
            Column("Where it differed, it", lambda kind: kind.description),
            Column("Times", lambda kind: f"{kind.count:,}", right=True),
            Column("Cost", lambda kind: f"{kind.cost:.1f}", right=True),
            Column("95% interval", lambda kind: _span(kind.interval), right=True),
            Column("Verdict", lambda kind: kind.verdict),
        ]
        self._table(choices.kinds, columns)
        columns = [
            Column("Game", lambda example: example.game),
            Column("Move", lambda example: example.move, right=True),
            Column("Hand", lambda example: " ".join(example.hand)),
            Column("On", lambda example: example.top),
            Column("It chose", lambda example: example.played),
            Column(choices.reference, lambda example: example.suggested),
            Column("Cost", lambda example: f"{example.cost:.0f} ({_span(example.interval, '.0f')})", right=True),
        ]
        for kind in choices.kinds:
            self._table(kind.examples, columns, f"Where it {kind.description}")

    def _spots(self, heading: str, spots: Sequence[Spot]) -> None:
        columns = [
            Column(heading, lambda spot: spot.name),
            Column("Games", lambda spot: f"{spot.games:,}", right=True),
            Column("Ahead", lambda spot: f"{spot.score:.1%}", right=True),
            Column("95% interval", lambda spot: _span(spot.interval, ".1%"), right=True),
            Column("", lambda spot: "worse than in the rest" if spot.worse else ""),
        ]
        some = f"{_ROWS_SHOWN} of {len(spots)}" if len(spots) > _ROWS_SHOWN else "first"
        title = f"By {heading.lower()}" + (f", worst {some}" if spots[1:] else "")
        self._table(spots[:_ROWS_SHOWN], columns[: 4 + any(spot.worse for spot in spots)], title)

    def _deals(self) -> None:
        review, lost = self._review, self._review.lost_deals
        if not review.deals:
            return
        seats = "both seats" if all(spot.name.endswith(" for 2") for spot in review.variants) else "every seat"
        some = f" Here are {_ROWS_SHOWN} of the lost; --format json lists all." if len(lost) > _ROWS_SHOWN else ""
        tally = f"it lost {len(lost):,} from {seats}, and won {review.deals_won:,} from {seats}"
        self._line(f"Of {counted(review.deals, 'deal')} {tally}.{some}")
        columns = [
            Column("Variant", lambda deal: deal.variant),
            Column("Deal", lambda deal: deal.deal, right=True),
            Column("Against", lambda deal: ", ".join(deal.opponents)),
            Column("Games", lambda deal: " ".join(deal.games)),
        ]
        self._table(lost[:_ROWS_SHOWN], columns)

    def _line(self, text: str, apart: bool = True) -> None:
        print("\n" * apart + (markdown_cell(text) if self._format is Format.MARKDOWN else printable(text)))

    def _table(self, rows: Sequence[object], columns: Sequence[Column], title: str | None = None) -> None:
        if rows:
            print()
            show_table(rows, columns, self._format, title)


def _conclusion(choices: Choices) -> str:
    if not choices.kinds:
        return f"It chose as {choices.reference} would. To find a flaw, give a stronger bot with --reference."
    if choices.interval is None:
        return f"No cost can be told from luck with fewer than {MIN_DEALS} deals."
    first = choices.kinds[0]
    weaker = f" On the whole, it chose better than {choices.reference}." if choices.interval[1] < 0 else ""
    if first.verdict != "costly":
        return f"No kind of choice is shown to cost it games.{weaker}"
    assert first.interval is not None
    rivals = [kind for kind in choices.kinds[1:] if kind.interval and kind.interval[1] >= first.interval[0]]
    lead = "Among the dearest of its habits" if rivals else "Its dearest habit"
    cost = f"{first.cost:.1f} games in 100 ({_span(first.interval)})"
    return f"{lead}: it {first.description}, which loses {cost}.{weaker}"


def _span(interval: Interval | None, style: str = ".1f") -> str:
    return f"{interval[0]:z{style}} to {interval[1]:z{style}}" if interval else "-"


def _suggest(review: Review, reference: str) -> None:
    sys.stdout.flush()
    if review.choices and (examples := [example for kind in review.choices.kinds for example in kind.examples]):
        first = examples[0]
        say(f"\nSee an example: {arena_command('replay', first.game)}")
        command = arena_command("debug", first.game, reference, "--seat", first.seat, "--move", first.move)
        say(f"See what {review.choices.reference} makes of it: {command}")
    if review.faults and review.choices:
        command = arena_command("logs", f"{review.bot}@{review.version}", "--tournament", review.tournament)
        say(f"Its owner can see its faults: {command}")
