"""The cut: the best bots of one tournament, or of the ladder, as the field of another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from crazy8_arena.errors import BadInput
from crazy8_arena.service.bots.catalogue import Candidate, Catalogue
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.results.scopes import Scopes
from crazy8_arena.service.results.standings import Standings
from crazy8_arena.standing import as_they_stand
from crazy8_arena.store.bots import Version
from crazy8_arena.store.store import Store
from crazy8_arena.text import counted
from crazy8_arena.tournament.config import ClockConfig, TournamentConfig
from crazy8_sdk.client.convert import read_rows
from crazy8_sdk.client.results import Cut, Rating
from crazy8_sdk.game.rules import Rules


class Taken(NamedTuple):
    bots: list[Candidate]
    """Best first."""
    config: TournamentConfig
    """With the clock and table sizes that they had, unless it gave its own."""
    variants: dict[str, Rules]
    cut: Cut


class _Ranked(NamedTuple):
    version: Version
    rank: int
    best: int
    worst: int
    """The ranks that the games cannot rule out."""


class Cuts:
    def __init__(self, store: Store, scopes: Scopes, standings: Standings, catalogue: Catalogue) -> None:
        self._store, self._scopes, self._standings, self._catalogue = store, scopes, standings, catalogue

    def take(self, caller: Caller, config: TournamentConfig) -> Taken:
        scope = self._scopes.find(caller, config.source or "")
        if scope.tournament and scope.tournament.status != "finished":
            state = "was cancelled" if scope.tournament.ended else "has not finished"
            raise BadInput(f"{scope.id} {state}, so its ranks cannot decide a cut")
        rows = as_they_stand(read_rows(Rating, self._standings.table(scope).ratings))
        ranked = self._ranked(rows)
        barred = {bot: why for bot in ranked if (why := self._why_not(caller, bot.version))}
        able = [bot for bot in ranked if bot not in barred]
        top = config.top or max(2, len(able))
        if len(able) < top:
            besides = f", besides {len(barred)} that may not play" if barred else ""
            raise BadInput(f"{scope.id} has ranked only {counted(len(able), 'bot')}{besides}; that is fewer than {top}")
        taken, left = able[:top], able[top:]
        doubtful_in = [bot for bot in taken if left and bot.worst >= left[0].rank]
        doubtful_out = [bot for bot in left if bot.best <= taken[-1].rank]
        if doubtful_in or doubtful_out:  # ranges of ranks need not agree, but a doubt has two sides
            doubtful_in, doubtful_out = doubtful_in or taken[-1:], doubtful_out or left[:1]
        above = ranked[: ranked.index(taken[-1])] if left else ranked
        unrated = {f"{row.bot}@{row.version}": "not rated" for row in rows if not (row.games or row.previous_bot)}
        cut = Cut(
            tournament=scope.id,
            bots=_labels(taken),
            passed_over={bot.version.entrant.label: barred[bot] for bot in above if bot in barred} | unrated,
            within_luck=bool(doubtful_in),
            doubtful_in=_labels(doubtful_in),
            doubtful_out=_labels(doubtful_out),
        )
        kept = {
            "clock": ClockConfig.of(scope.rounds[0].plan.clock),
            "players": [size for size in scope.players if size <= top] or [2],
        }
        config = config.model_copy(update={key: kept[key] for key in kept.keys() - config.model_fields_set})
        bots = [self._catalogue.stored(bot.version.entrant.label, bot.version) for bot in taken]
        return Taken(bots, config, scope.rules, cut)

    def _ranked(self, rows: Sequence[Rating]) -> list[_Ranked]:
        """On the ladder, a version that is not rated yet leaves its place to the one that earned it."""
        ranked = []
        for rank, row in enumerate(rows, start=1):
            name, number = (row.previous_bot, row.previous_version) if row.previous_bot else (row.bot, row.version)
            versions = self._store.bots.versions(name) if row.games or row.previous_bot else []
            up, down = row.rank - (row.rank_low or 1), (row.rank_high or len(rows)) - row.rank
            if row.previous_bot:  # its range is not kept, so it is not told apart from its neighbours
                up = down = 1
            for version in versions:  # a comparison's copies of a bot have none
                its = version.submitted if row.previous_bot else version.entrant.owner == row.owner
                if its and version.entrant.version == number:
                    ranked.append(_Ranked(version, rank, rank - up, rank + down))
        return ranked

    def _why_not(self, caller: Caller, version: Version) -> str | None:
        bot = version.entrant
        entry = self._store.bots.entry(bot.name)
        status = entry.status if entry and (version.submitted or entry.latest.entrant.owner == bot.owner) else None
        if status == "disqualified" or (status == "withdrawn" and version.submitted):
            return status
        return None if caller.admin or self._catalogue.is_visible(caller, version) else "not submitted"


def _labels(bots: list[_Ranked]) -> tuple[str, ...]:
    return tuple(bot.version.entrant.label for bot in bots)
