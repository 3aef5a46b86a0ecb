"""Rating tables for a tournament or the ladder, fitted from the stored matches and cached beside them."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.server.scopes import Scope
from crazy8_arena.store.store import Store
from crazy8_arena.tournament.plan import Entrant
from crazy8_sdk.v1 import arena_pb2 as pb

if TYPE_CHECKING:
    from crazy8_arena.ratings import Table

# Part of every cache stamp: raise it when the method changes.
_METHOD = 1


class Standings:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._fitting: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def table(self, scope: Scope, variant: str = "", players: int = 0, *, wait: bool = True) -> pb.GetRatingsResponse:
        """Overall, or for a variant, a table size or both.

        Without `wait`, a table that is out of date is returned at once, and fitted again in the background.
        """
        variant, players = scope.pool(variant, players)
        if wait or self._cached_stamp(scope) is None:
            self.refresh(scope)
        elif not self._fitting[scope.id].locked() and self._cached_stamp(scope) != self._stamp(scope):
            threading.Thread(target=self.refresh, args=(scope,), daemon=True).start()
        query = "SELECT ratings FROM standings WHERE scope = ? AND variant = ? AND players = ?"
        table = pb.GetRatingsResponse.FromString(self._store.database.value(query, scope.id, variant, players) or b"")
        barred = {
            (e.latest.entrant.name, e.latest.entrant.owner)
            for e in self._store.bots.entries()
            if e.status == "disqualified"
        }
        for rating in table.ratings:
            rating.disqualified = (rating.bot, rating.owner) in barred
        return table

    def refresh(self, scope: Scope) -> None:
        with self._fitting[scope.id]:
            stamp = self._stamp(scope)
            if stamp == self._cached_stamp(scope):
                return
            tables = [(scope.id, *pool, stamp, table.SerializeToString()) for pool, table in self._fit(scope)]
            with self._store.database.write() as sql:
                sql.execute("DELETE FROM standings WHERE scope = ?", (scope.id,))
                sql.executemany("INSERT INTO standings VALUES (?, ?, ?, ?, ?)", tables)

    def _cached_stamp(self, scope: Scope) -> str | None:
        stamp: str | None = self._store.database.value("SELECT stamp FROM standings WHERE scope = ? LIMIT 1", scope.id)
        return stamp

    def _stamp(self, scope: Scope) -> str:
        """Changes whenever the tables would. Matches are only ever added, so counting them is enough."""
        value = self._store.database.value
        if scope.ladder is None:
            return f"{_METHOD} {value('SELECT matches_played FROM tournaments WHERE id = ?', scope.rounds[0].number)}"
        matches = value("SELECT total(matches_played) FROM tournaments WHERE kind = 'ladder' AND ended IS NOT NULL")
        field = [version.id for version in scope.ladder.field(self._store)]
        return f"{_METHOD} {matches} {field} {scope.players} {scope.settings}"

    def _fit(self, scope: Scope) -> Iterator[tuple[tuple[str, int], pb.GetRatingsResponse]]:
        import numpy  # these two take a tenth of a second, which most commands need not pay

        from crazy8_arena import ratings

        bots: dict[Entrant, int] = {}
        results = []
        # Read afresh, after the stamp. The ladder counts whole rounds, so that every deal is mirrored.
        rounds = (
            self._store.tournaments.select("kind = 'ladder' AND ended IS NOT NULL") if scope.ladder else scope.rounds
        )
        for tournament in rounds:
            plan = tournament.plan
            indexes = [bots.setdefault(entrant, len(bots)) for entrant in plan.entrants]
            current = {name for name, rules in plan.settings.items() if scope.settings.get(name) == rules}
            for match in self._store.results.matches(tournament.number):
                if match.variant in current and len(match.seating) in scope.players:
                    places = numpy.frombuffer(match.places, numpy.uint8).reshape(-1, len(match.seating))
                    seating = tuple(indexes[position] for position in match.seating)
                    results.append(
                        ratings.Results(
                            match.variant, seating, tournament.number, match.first_deal, places, match.faults
                        )
                    )
        field = scope.ladder.field(self._store) if scope.ladder else None
        ranked = None if field is None else [bots.setdefault(version.entrant, len(bots)) for version in field]
        entrants = list(bots)
        try:
            fitted = ratings.rate([f"{bot.label} {bot.owner}" for bot in entrants], results, ranked=ranked)
        except ratings.RatingError as error:
            raise ArenaFailure(f"the ratings of {scope.id} could not be fitted: {error}") from error
        tables = {("", 0): fitted.overall, **fitted.pools}
        tables |= {(variant, 0): table for variant, table in fitted.by_variant.items()}
        tables |= {("", players): table for players, table in fitted.by_players.items()}
        return ((pool, table_message(table, entrants)) for pool, table in tables.items())


def table_message(table: Table, bots: Sequence[Entrant]) -> pb.GetRatingsResponse:
    message = pb.GetRatingsResponse(games=table.games)
    for row in table.rows:
        bot = bots[row.bot]
        rating = message.ratings.add(
            rank=row.rank,
            bot=bot.name,
            version=bot.version,
            owner=bot.owner,
            mu=row.mu,
            sigma=row.sigma,
            win_rate=row.win_rate,
            games=row.games,
            wins=row.wins,
            faults=row.faults,
            provisional=row.provisional,
        )
        if row.mu_interval:
            rating.mu_low, rating.mu_high = row.mu_interval
        if row.rank_interval:
            rating.rank_low, rating.rank_high = row.rank_interval
        if row.win_rate_interval:
            rating.win_rate_low, rating.win_rate_high = row.win_rate_interval
    for duel in table.head_to_head:
        meeting = message.head_to_head.add(
            bot=bots[duel.bot].name,
            version=bots[duel.bot].version,
            opponent=bots[duel.opponent].name,
            opponent_version=bots[duel.opponent].version,
            games=duel.games,
            ahead=duel.ahead,
            tied=duel.tied,
            behind=duel.behind,
            score=duel.score,
        )
        if duel.interval:
            meeting.score_low, meeting.score_high = duel.interval
    return message
