"""What a request's `tournament` refers to: one tournament, or the ladder with all its rounds."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any

from crazy8_arena.errors import NotFound
from crazy8_arena.names import LADDER, key
from crazy8_arena.service.people.access import Caller
from crazy8_arena.store.ladder import LadderRecord
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.variants import variant_key
from crazy8_sdk.game.rules import Rules, stored_rules
from crazy8_sdk.suggest import unknown

NO_LADDER = "this arena has no ladder; start one with: arena serve --ladder FILE.toml"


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
        return [self.tournament] if self.tournament else self._store.tournaments.find(kind=LADDER)

    @property
    def settings(self) -> dict[str, dict[str, Any]]:
        """The rules of each variant."""
        return self.ladder.settings if self.ladder else self.rounds[0].plan.settings

    @property
    def players(self) -> tuple[int, ...]:
        return tuple(self.ladder.players) if self.ladder else self.rounds[0].plan.schedule.players

    @cached_property
    def rules(self) -> dict[str, Rules]:
        return {variant: stored_rules(settings) for variant, settings in self.settings.items()}

    def rated(self, bot: str) -> list[StoredTournament]:
        """Those with a bot of this name. A round that was cut short is half mirrored, so it does not count."""
        find = self._store.tournaments.find
        return self.rounds if self.tournament else find(kind=LADDER, status="finished", bot=bot)

    def rated_variants(self, tournament: StoredTournament) -> set[str]:
        """A round's games do not count under rules that the ladder has since changed."""
        return {name for name, rules in tournament.plan.rules.items() if self.rules.get(name) == rules}

    def counted_matches(self, *, unrated_too: bool = False) -> dict[int, int]:
        """How many matches each of its tournaments has now. Of the ladder, only rounds that have ended."""
        count = self._store.tournaments.match_counts
        if self.tournament:
            return count(number=self.tournament.number)
        return count(kind=LADDER, ended=True) if unrated_too else count(kind=LADDER, status="finished")

    def division(self, variant: str, players: int) -> tuple[str, int]:
        """Check a user's filter. An empty variant and 0 players mean all."""
        if variant and variant_key(variant) not in self.settings:
            raise NotFound(f"{self.id}: {unknown('variant', variant, self.settings)}")
        if players and players not in self.players:
            raise NotFound(f"{self.id} has no tables of {players}, only of {', '.join(map(str, self.players))}")
        return variant_key(variant), players


class Scopes:
    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, caller: Caller, ref: str) -> Scope:
        store, wanted = self._store, key(ref)
        if wanted != LADDER and (found := self._tournament(caller, wanted)):
            return Scope(store, found)
        if wanted in ("", LADDER) and (ladder := store.ladder.record()):
            return Scope(store, None, ladder)
        if wanted == LADDER:
            raise NotFound(NO_LADDER)
        if not wanted:
            raise NotFound("there are no tournaments yet; start one with `arena demo` or `arena run`")
        recent = store.tournaments.find(10, listed_for=caller.user)
        raise NotFound(unknown("tournament", ref, [name for t in recent for name in (t.id, t.name)]))

    def listing(self, caller: Caller, ladder: bool, offset: int, limit: int) -> list[StoredTournament]:
        find = self._store.tournaments.find
        return find(limit, offset, kind=LADDER) if ladder else find(limit, offset, listed_for=_viewer(caller))

    def with_bot(self, caller: Caller, name: str, limit: int) -> list[StoredTournament]:
        """The newest tournaments that the caller may see in which a bot of this name plays."""
        return self._store.tournaments.find(limit, listed_for=_viewer(caller), bot=name)

    def _tournament(self, caller: Caller, wanted: str) -> StoredTournament | None:
        find = self._store.tournaments.find
        if number := re.fullmatch(r"t?([0-9]{1,9})", wanted):
            for tournament in find(number=int(number[1])):
                if caller.may_see(tournament):
                    return tournament
        # Some entrant's private trial is never an admin's "latest", or their "final": it is reached by its id alone.
        if wanted:
            found = find(1, kind="public", name=wanted) if caller.admin else []
            found = found or find(1, listed_for=caller.user, name=wanted)
        else:
            found = find(1, listed_for=caller.user)
        return found[0] if found else None


def _viewer(caller: Caller) -> str | None:
    return None if caller.admin else caller.user
