"""A whole export checked: what is wrong with it, what could not be checked, and its ratings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crazy8_arena import ratings
from crazy8_arena.errors import ArenaFailure, BadInput
from crazy8_arena.records.read import Malformed, lines, read_game
from crazy8_arena.tournament.plan import Entrant
from crazy8_arena.verify.audit import Audit
from crazy8_sdk.client.convert import read_rows
from crazy8_sdk.client.results import Comparison, Knockout, Rating, Rows, Tuning

MOST_PROBLEMS_KEPT = 25


@dataclass(frozen=True)
class Checked:
    """One tournament of the export."""

    tournament: str
    status: str
    """One of: finished, cancelled, unfinished."""
    games: int
    scheduled_games: int | None
    seed_hash: str
    plan_hash: str
    rated: bool
    comparison: Comparison | None = None
    knockout: Knockout | None = None
    tuning: Tuning | None = None


@dataclass(frozen=True)
class Report:
    verified: bool
    """Every check was made, and passed."""
    games: int
    problems: tuple[str, ...]
    """The first of `problem_count`."""
    problem_count: int
    tournaments: tuple[Checked, ...]
    ratings: Rows[Rating]
    """Empty if there are problems."""


class _Problems:
    def __init__(self) -> None:
        self.kept: list[str] = []
        self.count = 0

    def add(self, text: str) -> None:
        self.count += 1
        if len(self.kept) < MOST_PROBLEMS_KEPT:
            self.kept.append(text)


def verify(
    path: Path,
    seed_hashes: Sequence[str] = (),
    plan_hashes: Sequence[str] = (),
    progress: Callable[[int], None] = lambda games: None,
) -> Report:
    """Raises `BadInput` if the file cannot be read as an export."""
    # Causes are listed first: a damaged line leaves a game missing, and one changed seed or rule changes many a card.
    damaged, overall, in_games = _Problems(), _Problems(), _Problems()
    audits = _read(path, damaged, in_games, progress)
    for audit in audits:
        audit.close(overall.add)
    # As on the ladder, cancelled rounds do not count beside others.
    rated = [audit for audit in audits if not audit.cancelled] or audits
    counted = set(rated)
    _check_hashes(audits, "seed", seed_hashes, overall)
    _check_hashes(audits, "plan", plan_hashes, overall)
    _check_seeds_differ([a for a in audits if a in counted or a.claims.usual("plan_hash") in plan_hashes], overall)
    count = damaged.count + overall.count + in_games.count
    checked = tuple(_checked(audit, audit in counted) for audit in audits)
    return Report(
        verified=not count and all(one.status != "unfinished" for one in checked),
        games=sum(one.games for one in checked),
        problems=(*damaged.kept, *overall.kept, *in_games.kept),
        problem_count=count,
        tournaments=checked,
        ratings=Rows(Rating) if count else _ratings(rated),
    )


def _read(path: Path, damaged: _Problems, in_games: _Problems, progress: Callable[[int], None]) -> list[Audit]:
    audits: dict[str, Audit] = {}
    for count, (number, text) in enumerate(lines(path), start=1):
        try:
            game = read_game(text)
        except Malformed as malformed:
            if count == 1 and '"rounds"' not in text:
                raise BadInput(
                    f"{path} is not an export: line {number} {malformed}. "
                    "Make one, with a game on each line, by: arena export --format jsonl"
                ) from None
            damaged.add(f"line {number:,} {malformed}")
        else:
            id = game["game"].partition("-")[0]
            (audits.get(id) or audits.setdefault(id, Audit(id, in_games.add, damaged.add))).add(game)
        progress(count)
    if not audits:
        raise BadInput(f"{path} holds no games" + "".join(f": {problem}" for problem in damaged.kept[:1]))
    return sorted(audits.values(), key=lambda audit: int(audit.id[1:]))


def _by_hash(audits: Sequence[Audit], kind: str) -> dict[str, list[str]]:
    ids: dict[str, list[str]] = {}
    for audit in audits:
        ids.setdefault(audit.claims.usual(f"{kind}_hash"), []).append(audit.id)
    return ids


def _check_hashes(audits: Sequence[Audit], kind: str, published: Iterable[str], problems: _Problems) -> None:
    hashes = _by_hash(audits, kind)
    for wanted in published:
        if wanted not in hashes:
            instead = f"; {audits[0].id} has {next(iter(hashes))[:80]}" if len(audits) == 1 else ""
            problems.add(f"no tournament here has the {kind} hash {wanted}{instead}")
        elif len(ids := hashes[wanted]) > 1:
            problems.add(f"{ids[0]} and {ids[1]} both have the {kind} hash {wanted}, which stands for one tournament")


def _check_seeds_differ(audits: Sequence[Audit], problems: _Problems) -> None:
    """A copy would count twice, or be rated in place of the cancelled tournament whose plan hash was given."""
    for ids in _by_hash(audits, "seed").values():
        if len(ids) > 1:
            problems.add(f"{ids[0]} and {ids[1]} have the same seed; verify each in a file of its own")


def _checked(audit: Audit, rated: bool) -> Checked:
    usual, stated = audit.claims.usual, audit.stated
    return Checked(
        tournament=audit.id,
        status="unfinished" if usual("seed") is None else "cancelled" if audit.cancelled else "finished",
        games=audit.seen.count,
        scheduled_games=stated.schedule.games if stated else None,
        seed_hash=usual("seed_hash"),
        plan_hash=usual("plan_hash"),
        rated=rated,
        **audit.outcome,
    )


def _ratings(audits: Sequence[Audit]) -> Rows[Rating]:
    """As on the ladder, a variant does not count under rules since changed."""
    latest = {variant: rules for audit in audits for variant, rules in audit.rules.items()}
    bots: dict[Entrant, int] = {}
    results = [
        ratings.Block(
            block.variant,
            tuple(bots.setdefault(bot, len(bots)) for bot in block.seated),
            int(audit.id[1:]),
            block.first_deal,
            np.frombuffer(block.places, np.uint8).reshape(-1, len(block.seated)),
            block.faults,
        )
        for audit in audits
        for block in audit.places.blocks()
        if audit.rules[block.variant] == latest[block.variant]
    ]
    try:
        fitted = ratings.rate([f"{bot.label} {bot.owner} {bot.hash}" for bot in bots], results)
    except ratings.RatingError as error:
        raise ArenaFailure(f"the games are sound, but their ratings could not be fitted: {error}") from error
    return read_rows(Rating, ratings.as_message(fitted.overall, list(bots)).ratings)
