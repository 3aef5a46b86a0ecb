"""Comparing an entrant's bot with another, in the games that the ladder plays."""

from __future__ import annotations

from crazy8_arena.names import AS_LISTED
from crazy8_arena.service.options import Options
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.tournaments.drafts import Drafts, Order
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.formats.comparison import Comparison


def compare_as_on_ladder(drafts: Drafts, options: Options, caller: Caller, new: str, old: str) -> StoredTournament:
    """Private, so within the caller's quota. Both bots are named as the arena lists them."""
    games = options.ladder.model_dump(include={"variants", "players", "rules", "clock"}) if options.ladder else {}
    settings = {**games, "bots": [AS_LISTED + new, AS_LISTED + old], "private": True}
    return drafts.start(caller, Order(settings, format=Comparison))[0]
