"""Giving back the space of old games."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta

from crazy8_arena.errors import BadInput
from crazy8_arena.service.people.access import Caller
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.store import Store
from crazy8_sdk.client.results import Pruned


def prune(store: Store, caller: Caller, older_than_days: float, dry_run: bool) -> Pruned:
    caller.require_admin("prune games")
    if not 0 <= older_than_days <= 36_500:
        raise BadInput(f"the age must be from 0 to 36,500 days, not {older_than_days:g}")
    old = store.tournaments.find(ended_by=timestamp(datetime.now(UTC) - timedelta(older_than_days)), pruned=False)
    if old and not dry_run:
        for tournament in old:
            store.matches.prune(tournament.number)
        store.database.give_back_space()
    return Pruned(len(old), sum(tournament.games_played for tournament in old))
