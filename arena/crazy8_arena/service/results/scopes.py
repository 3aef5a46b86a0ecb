"""What a request's `tournament` refers to: one tournament, or the ladder with all its rounds."""

from __future__ import annotations

import json
import re
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from crazy8_arena.errors import NotFound
from crazy8_arena.names import LADDER, LOCAL_USER, key
from crazy8_arena.service.people.access import Caller
from crazy8_arena.store.bots import Version
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import LIVE, StoredTournament
from crazy8_arena.tournament.variants import variant_key
from crazy8_sdk.client.results import TournamentInfo
from crazy8_sdk.game.shuffle import seed_hash
from crazy8_sdk.suggest import unknown

# A round that was cut short is half mirrored, and met half the field. Its games can be watched, but do not count.
RATED_ROUNDS = "kind = 'ladder' AND status = 'finished'"
OPEN_ROUNDS = "kind = 'ladder' AND ended IS NOT NULL"
_VISIBLE = "kind != 'ladder' AND (kind = 'public' OR owner = ? OR ?)"


@dataclass(frozen=True)
class LadderRecord:
    """The ladder as last served, stored so that its table can be read while no server runs."""

    name: str
    house: list[int]
    """Version ids of the bots that the config lists."""
    settings: dict[str, dict[str, Any]]
    players: list[int]

    def save(self, store: Store) -> None:
        store.database.set_setting(LADDER, json.dumps(asdict(self)))

    @staticmethod
    def load(store: Store) -> LadderRecord | None:
        stored = store.database.setting(LADDER)
        return LadderRecord(**json.loads(stored)) if stored else None

    def field(self, store: Store) -> list[Version]:
        """The house bots, then the active submissions, oldest first."""
        return list({v.id: v for v in (*map(store.bots.version, self.house), *store.bots.active())}.values())


class Scope:
    """Either `tournament` or `ladder` is set."""

    def __init__(self, store: Store, tournament: StoredTournament | None, ladder: LadderRecord | None = None) -> None:
        self._store = store
        self.tournament = tournament
        self.ladder = ladder
        self.id = tournament.id if tournament else LADDER

    @cached_property
    def rounds(self) -> list[StoredTournament]:
        """The tournaments it consists of, newest first."""
        return [self.tournament] if self.tournament else self._store.tournaments.select("kind = 'ladder'")

    @property
    def settings(self) -> dict[str, dict[str, Any]]:
        """The rules of each variant."""
        return self.ladder.settings if self.ladder else self.rounds[0].plan.settings

    @property
    def players(self) -> tuple[int, ...]:
        return tuple(self.ladder.players) if self.ladder else self.rounds[0].plan.schedule.players

    def counted_matches(self, ladder_rounds: str = RATED_ROUNDS) -> dict[int, int]:
        """How many matches each of its tournaments has now."""
        where = f"id = {self.tournament.number}" if self.tournament else ladder_rounds
        # In one row: sqlite3 gives up the interpreter for each, and gets it back slowly while ratings are fitted.
        query = f"SELECT group_concat(id || ' ' || matches_played, ' ') FROM tournaments WHERE {where}"
        numbers = list(map(int, (self._store.database.value(query) or "").split()))
        return dict(zip(numbers[::2], numbers[1::2], strict=True))

    def division(self, variant: str, players: int) -> tuple[str, int]:
        """Check a user's filter. An empty variant and 0 players mean all."""
        if variant and variant_key(variant) not in self.settings:
            raise NotFound(f"{self.id}: {unknown('variant', variant, self.settings)}")
        if players and players not in self.players:
            raise NotFound(f"{self.id} has no tables of {players}, only of {', '.join(map(str, self.players))}")
        return variant_key(variant), players


class Scopes:
    def __init__(self, store: Store, playing: bool) -> None:
        """Unless this arena is `playing`, nothing is running, whatever a killed one left in the store."""
        self._store = store
        self._playing = playing

    def find(self, caller: Caller, ref: str) -> Scope:
        store, wanted = self._store, key(ref)
        if wanted != LADDER and (found := self._tournament(caller, wanted)):
            return Scope(store, found)
        if wanted in ("", LADDER) and (ladder := LadderRecord.load(store)):
            return Scope(store, None, ladder)
        if wanted == LADDER:
            raise NotFound("this arena has no ladder; start one with: arena serve --ladder FILE.toml")
        if not wanted:
            raise NotFound("there are no tournaments yet; start one with `arena demo` or `arena run`")
        recent = store.tournaments.select(_VISIBLE, caller.user, False, limit=10)
        raise NotFound(unknown("tournament", ref, [name for t in recent for name in (t.id, t.name)]))

    def listing(self, caller: Caller, ladder: bool, offset: int, limit: int) -> list[StoredTournament]:
        where, parameters = ("kind = 'ladder'", ()) if ladder else (_VISIBLE, (caller.user, caller.admin))
        return self._store.tournaments.select(where, *parameters, offset=offset, limit=limit)

    def with_bot(self, caller: Caller, name: str, limit: int) -> list[StoredTournament]:
        """The newest tournaments that the caller may see in which a bot of this name plays."""
        plays = "id IN (SELECT tournament FROM entrants JOIN versions ON versions.id = version WHERE versions.key = ?)"
        where = f"{_VISIBLE} AND {plays}"
        return self._store.tournaments.select(where, caller.user, caller.admin, key(name), limit=limit)

    def _tournament(self, caller: Caller, wanted: str) -> StoredTournament | None:
        select = self._store.tournaments.select
        if number := re.fullmatch(r"t?([0-9]{1,9})", wanted):
            for tournament in select("id = ?", int(number[1])):
                if caller.may_see(tournament):
                    return tournament
        # Some entrant's private trial is never an admin's "latest", or their "final": it is reached by its id alone.
        if wanted:
            found = select("kind = 'public' AND key = ?", wanted, limit=1) if caller.admin else []
            found = found or select(f"{_VISIBLE} AND key = ?", caller.user, False, wanted, limit=1)
        else:
            found = select(_VISIBLE, caller.user, False, limit=1)
        return found[0] if found else None

    def info(self, scope: Scope, games_in_flight: int = 0) -> TournamentInfo:
        if scope.tournament:
            return self._tournament_info(scope.tournament, games_in_flight)
        assert scope.ladder is not None
        games, matches, faults, created, live = self._store.database.rows(
            "SELECT total(games_played), total(matches_played), total(faults), min(created),"
            " total(status IN (?, ?)) FROM tournaments WHERE kind = 'ladder'",
            *LIVE,
        )[0]
        return TournamentInfo(
            id=LADDER,
            name=scope.ladder.name,
            kind=LADDER,
            owner=LOCAL_USER,
            status="running" if live and self._playing else "idle",
            reason=None,
            bots=tuple(version.entrant.label for version in scope.ladder.field(self._store)),
            variants=tuple(scope.settings),
            players=scope.players,
            deals=0,
            games=int(games),
            games_played=int(games),
            matches=int(matches),
            matches_played=int(matches),
            faults=int(faults),
            seed_hash="",
            plan_hash="",
            seed=None,
            runner="",
            created=created or "",
            ended=None,
            pruned=False,
        )

    def _tournament_info(self, tournament: StoredTournament, games_in_flight: int) -> TournamentInfo:
        if tournament.status in LIVE and not self._playing:
            tournament = replace(tournament, status="interrupted")
        schedule = tournament.plan.schedule
        return TournamentInfo(
            id=tournament.id,
            name=tournament.name,
            kind=tournament.kind,
            owner=tournament.owner,
            status=tournament.status,
            reason=tournament.reason,
            bots=tuple(entrant.label for entrant in tournament.plan.entrants),
            variants=schedule.variants,
            players=schedule.players,
            deals=schedule.deals,
            games=schedule.games,
            games_played=min(schedule.games, tournament.games_played + (0 if tournament.ended else games_in_flight)),
            matches=schedule.match_count,
            matches_played=tournament.matches_played,
            faults=tournament.faults,
            seed_hash=seed_hash(tournament.seed),
            plan_hash=tournament.plan.hash(tournament.seed),
            seed=tournament.seed if tournament.ended else None,
            runner=tournament.runner,
            created=tournament.created,
            ended=tournament.ended,
            pruned=tournament.pruned,
        )
