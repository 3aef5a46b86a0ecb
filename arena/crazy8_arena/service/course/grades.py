"""A finished tournament as a row for each person."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from crazy8_arena.errors import ArenaFailure, BadInput, NotFound
from crazy8_arena.names import key, split_version
from crazy8_arena.service.course.class_list import current, the_class
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.deadlines import Deadlines
from crazy8_arena.service.results.blocks import Blocks
from crazy8_arena.service.results.scopes import Scope, Scopes
from crazy8_arena.store.bots import Entry, Version
from crazy8_arena.store.people import StoredPerson
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.config import MAX_DEALS
from crazy8_arena.tournament.plan import Entrant
from crazy8_sdk.client.results import Grade
from crazy8_sdk.suggest import unknown

if TYPE_CHECKING:
    from crazy8_arena.ratings import Row


class _Played(NamedTuple):
    version: Version
    entry: Entry
    row: Row

    @property
    def disqualified(self) -> bool:
        return self.entry.status == "disqualified"


def grade(store: Store, caller: Caller, ref: str, baseline: str, users: Sequence[str]) -> tuple[list[Grade], list[str]]:
    """Rows for `users`, or else for the class; and notes on them as a whole."""
    caller.require_admin("see grades")
    scope = Scopes(store).find(caller, ref)
    tournament = _gradable(scope)
    sheet = _Sheet(store, scope, tournament, _baseline(tournament, baseline))
    if not users:
        return [sheet.row(person) for person in the_class(store)], []
    listed = [(user, store.people.find(user)) for user in users]
    rows = [sheet.row(person) if person else Grade(user, note="has never had a token") for user, person in listed]
    named = set(map(key, users))
    if all(person is None for _, person in listed):
        raise NotFound(
            f"none of these is a user, {users[0]} for one; take the names from the column that made the tokens"
        )
    others = [each.user for each in store.people.all() if each.owner in sheet.played and key(each.user) not in named]
    return rows, [f"Left out, though a bot of theirs played: {', '.join(others)}."] if others else []


def _gradable(scope: Scope) -> StoredTournament:
    tournament = scope.tournament
    if tournament is None or tournament.kind == "ladder":
        raise BadInput("the ladder never finishes, so it cannot be graded; run a final, and give its id")
    if tournament.status != "finished":
        remedy = "run it again" if tournament.ended else f"wait for it with: arena resume {tournament.id}"
        raise BadInput(
            f"{tournament.id} has not finished (it is {tournament.status}), so it cannot be graded; {remedy}"
        )
    if tournament.plan.format.JUDGES:
        raise BadInput(
            f"{tournament.id} is a {tournament.plan.format.NAME}, whose results decide what is played; "
            "grade a round-robin or a gauntlet"
        )
    return tournament


def _baseline(tournament: StoredTournament, ref: str) -> Entrant:
    entrants = tournament.plan.entrants
    if called := [bot for bot in entrants if bot.is_called(*split_version(ref))]:
        return max(called, key=lambda bot: bot.version)
    raise NotFound(
        f"the baseline must have played in {tournament.id}: {unknown('bot', ref, [bot.name for bot in entrants])}\n"
        'To include one, list it in the tournament, as in bots = ["all", "greedy"].'
    )


class _Sheet:
    def __init__(self, store: Store, scope: Scope, tournament: StoredTournament, baseline: Entrant) -> None:
        self._store, self._tournament, self._baseline = store, tournament, baseline
        self._deadlines = Deadlines(store)
        self.played: dict[str, list[_Played]] = defaultdict(list)
        """Best first, by the owner that each bot has now: a team that is put right after the final gets its marks."""
        for bot, row in self._ranking(scope):
            versions, entry = store.bots.versions(bot.name), store.bots.entry(bot.name)
            version = next((each for each in versions if each.entrant == bot and each.submitted), None)
            if version and entry and row.games:
                self.played[entry.latest.entrant.owner].append(_Played(version, entry, row))

    def row(self, person: StoredPerson) -> Grade:
        blank = Grade(person.user, person.team, details=person.details)
        if person.owner not in self.played:
            barred = any(entry.status == "disqualified" for entry in current(self._store.bots.entries(person.owner)))
            return replace(blank, disqualified=barred, note=self._why_missing(person.owner))
        best, *others = sorted(self.played[person.owner], key=lambda each: each.disqualified)
        bot, newest = best.version.entrant, best.entry.latest.entrant
        notes = [
            *(["is the baseline"] if bot == self._baseline else []),
            *([f"{newest.label} came afterwards"] if newest.hash != bot.hash else []),
            *([f"{bot.name} is {best.entry.status}"] if best.entry.status != "active" else []),
            *(
                f"{each.version.entrant.label} also played, "
                + ("and is disqualified" if each.disqualified else f"for rank {each.row.rank}")
                for each in others
            ),
        ]
        grade = replace(
            blank,
            status=self._deadlines.status(best.version, person.owner),
            bot=bot.name,
            version=bot.version,
            submitted=best.version.arrived,
            disqualified=best.disqualified,
            note="; ".join(notes) or None,
        )
        return grade if best.disqualified else self._with_figures(grade, best.row, judged=bot != self._baseline)

    def _ranking(self, scope: Scope) -> list[tuple[Entrant, Row]]:
        from crazy8_arena import ratings  # it takes a tenth of a second, which most commands need not pay

        results = Blocks(self._store).of(scope)
        bots, baseline = list(results.bots), results.bots[self._baseline]
        if not results.games[baseline]:
            raise BadInput(f"{self._baseline.name} was at none of the sampled tables of {scope.id}; choose another")
        try:
            fitted = ratings.rate([f"{bot.label} {bot.owner}" for bot in bots], results.blocks, baseline=baseline)
        except ratings.RatingError as error:
            raise ArenaFailure(f"the ratings of {scope.id} could not be fitted: {error}") from error
        return [(bots[row.bot], row) for row in fitted.overall.rows]

    def _with_figures(self, grade: Grade, row: Row, judged: bool) -> Grade:
        best, worst = row.rank_interval or (None, None)
        grade = replace(grade, rank=row.rank, rank_low=best, rank_high=worst, games=row.games, faults=row.faults)
        if not (judged and row.margin):
            return grade
        low, high = row.margin.interval or (None, None)
        grade = replace(grade, margin=row.margin.lead, margin_low=low, margin_high=high)
        if low is not None and high is not None and (low > 0 or high < 0):
            return replace(grade, verdict="better" if low > 0 else "worse")
        deals = self._tournament.plan.schedule.deals
        needed = deals * row.margin.growth
        more = max(1, math.ceil(needed) - deals) if needed <= MAX_DEALS else None
        return replace(grade, verdict="undecided", more_deals=more)

    def _why_missing(self, owner: str) -> str | None:
        for entry in current(self._store.bots.entries(owner))[-1:]:
            why = "" if entry.status == "active" else f" is {entry.status}, and"
            return f"{entry.latest.entrant.label}{why} did not play in {self._tournament.id}"
        return "their last submission was rejected" if self._store.people.rejection(owner) else None
