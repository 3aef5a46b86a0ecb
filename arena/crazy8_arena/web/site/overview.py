"""What an entrant's own page shows. It never waits for a fit."""

from __future__ import annotations

import contextlib
import re
from dataclasses import dataclass, replace

from crazy8_arena.errors import NotAllowed, NotFound
from crazy8_arena.names import AS_LISTED, LADDER
from crazy8_arena.service.results.scopes import Scope
from crazy8_arena.tournament.plan import Entrant
from crazy8_arena.web.pages.links import SiteLinks
from crazy8_arena.web.pages.source import key_of, round_of
from crazy8_arena.web.site.visit import Visit
from crazy8_sdk.client.convert import read
from crazy8_sdk.client.results import Logs, OwnBot, Rating

_VERSIONS_DRAWN = 20
_TOURNAMENTS_LISTED = 5
_FLAGS = re.compile(r" with --name| \(rename it with NAME=PATH\)|, or give it as NAME=PATH")


def without_flags(problem: str) -> str:
    """The page has a box for the name."""
    return _FLAGS.sub("", problem)


@dataclass(frozen=True)
class Standing:
    bot: OwnBot
    previous: str | None
    """The version that was submitted before it, like `mine@2`."""
    logs: Logs | None


class Overview:
    def __init__(self, visit: Visit) -> None:
        self._arena, self._caller = arena, caller = visit.arena, visit.caller
        # Before the status, which must then know of whatever the attempt has entered.
        attempt = arena.attempts.latest(caller)
        self.attempt = attempt and replace(attempt, problem=attempt.problem and without_flags(attempt.problem))
        self.status = status = arena.statuses.of(caller, wait=False)
        self._versions = [version.entrant for version in arena.catalogue.submitted_by(caller)]
        ladder = arena.scopes.find(caller, LADDER) if visit.has_ladder else None
        self.links = SiteLinks(LADDER, self._has_replay, visit.links.root)
        self.bots = [Standing(bot, self._previous(bot), self._logs(bot)) for bot in status.bots]
        self.history = self._history(ladder) if ladder and self._versions else []
        self.rivals = self._rivals(ladder) if status.bots else []
        private = arena.store.tournaments.find(_TOURNAMENTS_LISTED, owner=caller.owner, kind="private")
        self.tournaments = [visit.source_of(tournament).info for tournament in private]
        self.quotas = arena.options.quotas
        # A round's end reaches the table a moment after its bot has left the queue.
        self.fitting = bool(ladder and status.bots and not arena.standings.is_current(ladder))

    @property
    def is_changing(self) -> bool:
        """Whether the page is worth fetching again soon."""
        drawn = {key_of(row) for row in self.history}
        playing = self.status.ladder == "playing"
        return any(not about.ended for about in self.tournaments) or any(
            (bot.bot, bot.version) not in drawn if bot.rating else playing and bot.status == "active"
            for bot in self.status.bots
        )

    def _has_replay(self, game_id: str) -> bool:
        return not self._arena.scopes.find(self._caller, round_of(game_id)).rounds[0].pruned

    def _previous(self, bot: OwnBot) -> str | None:
        at = [(version.name, version.version) for version in self._versions].index((bot.bot, bot.version))
        earlier = [version for version in self._versions[:at] if version.hash != self._versions[at].hash]
        same_name = [version for version in earlier if version.name == bot.bot]
        return (same_name or earlier)[-1].label if earlier else None

    def _logs(self, bot: OwnBot) -> Logs | None:
        """None while its only rounds are sealed, or once they are pruned."""
        with contextlib.suppress(NotAllowed, NotFound):
            return self._arena.logs.read(self._caller, f"{AS_LISTED}{bot.bot}@{bot.version}", LADDER)
        return None

    def _history(self, ladder: Scope) -> list[Rating]:
        """The ratings of their versions on one scale, oldest first."""
        own = {(version.name, version.version, version.owner): at for at, version in enumerate(self._versions)}
        table = self._arena.standings.every_version(ladder, wait=False).ratings
        rows = {own[bot]: row for row in table if (bot := (row.bot, row.version, row.owner)) in own and row.games}
        return [read(Rating, rows[at]) for at in sorted(rows)[-_VERSIONS_DRAWN:]]

    def _rivals(self, ladder: Scope | None) -> list[Entrant]:
        store = self._arena.store
        field = store.ladder.field(ladder.ladder) if ladder and ladder.ladder else store.bots.active()
        open_to_them = [version.entrant for version in field if self._arena.catalogue.is_visible(self._caller, version)]
        return sorted(open_to_them, key=lambda bot: bot.name.casefold())
