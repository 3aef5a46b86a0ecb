"""Where an entrant stands: their bots, their deadline and their quotas."""

from __future__ import annotations

from crazy8_arena.names import key
from crazy8_arena.service.bots.submissions import Submissions
from crazy8_arena.service.bots.uploads import Uploads
from crazy8_arena.service.course.class_list import current
from crazy8_arena.service.ladder.serving import Ladder
from crazy8_arena.service.options import Options
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.people.deadlines import Deadlines
from crazy8_arena.service.people.quotas import Allowance
from crazy8_arena.service.people.teams import find_person
from crazy8_arena.service.results.scopes import Scope
from crazy8_arena.service.results.standings import Standings
from crazy8_arena.store.store import Store
from crazy8_sdk.client.convert import read
from crazy8_sdk.client.results import OwnBot, Rating, Status


class Statuses:
    def __init__(
        self,
        store: Store,
        options: Options,
        submissions: Submissions,
        uploads: Uploads,
        ladder: Ladder,
        standings: Standings,
    ) -> None:
        self._store, self._options, self._deadlines = store, options, Deadlines(store)
        self._submissions, self._uploads, self._ladder, self._standings = submissions, uploads, ladder, standings

    def of(self, caller: Caller, user: str = "", *, wait: bool = True) -> Status:
        """An admin may name a user or a team, and sees what they would. Without `wait`, a rating may lag."""
        store = self._store
        if user and key(user) not in (key(caller.user), key(caller.owner)):
            caller.require_admin("see someone else's status")
            person = find_person(store.people, user, or_team=True)
            caller = Caller(person.user, team=person.team)
        record, rejection = store.ladder.record(), store.people.rejection(caller.owner)
        deadline = self._deadlines.of(caller.owner)
        return Status(
            user=caller.user,
            team=caller.team,
            members=tuple(store.people.members(caller.team)) if caller.team else (),
            ladder=self._ladder.state,
            bots=self._bots(caller.owner, wait),
            ladder_bots=len(store.ladder.field(record)) if record else 0,
            deadline=deadline,
            extended=deadline != self._deadlines.general,
            closed=self._submissions.why_closed(caller),
            rejected=rejection.arrived if rejection else None,
            problem=rejection.problem if rejection else None,
            left={} if caller.admin else self._left(caller.owner),
        )

    def _bots(self, owner: str, wait: bool) -> tuple[OwnBot, ...]:
        entries, record = current(self._store.bots.entries(owner)), self._store.ladder.record()
        # The queue first: a bot that has left it has its games in the table.
        playing, waiting = self._ladder.queue()
        table = self._standings.table(Scope(self._store, None, record), wait=wait).ratings if record and entries else ()
        rows = {(row.bot, row.version): read(Rating, row) for row in table if row.owner == owner}
        bots = []
        for entry in entries:
            bot = entry.latest.entrant
            row = rows.get((bot.name, bot.version))
            bots.append(
                OwnBot(
                    bot=bot.name,
                    version=bot.version,
                    status=entry.status,
                    submitted=entry.latest.arrived or entry.latest.created,
                    late=self._deadlines.is_late(entry.latest, owner),
                    rating=row if row and row.games else None,
                    playing=bot in playing,
                    queue_place=waiting.index(bot) + 1 if bot in waiting else None,
                    previous_bot=row.previous_bot if row else None,
                    previous_version=row.previous_version if row else None,
                    previous_rank=row.previous_rank if row else None,
                    previous_mu=row.previous_mu if row else None,
                )
            )
        return tuple(bots)

    def _left(self, owner: str) -> dict[str, float]:
        uploads, megabytes = self._uploads.left(owner)
        games, matches = Allowance(self._store, self._options.quotas, owner).left_today()
        return {
            "uploads_per_hour": uploads,
            "private_games_per_day": games,
            "private_matches_per_day": matches,
            "stored_mb": megabytes,
        }
