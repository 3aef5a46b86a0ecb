"""Giving back the space of old games, and of bots' files that nothing needs any longer."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from crazy8_arena.errors import BadInput
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.results.scopes import Scopes
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.store import Store
from crazy8_sdk.client.results import Pruned


def prune(store: Store, caller: Caller, older_than_days: float, dry_run: bool, keep: Sequence[str] = ()) -> Pruned:
    caller.require_admin("prune games")
    if not 0 <= older_than_days <= 36_500:
        raise BadInput(f"the age must be from 0 to 36,500 days, not {older_than_days:g}")
    cutoff = timestamp(datetime.now(UTC) - timedelta(older_than_days))
    if not all(ref.strip() for ref in keep):
        raise BadInput("give the id or name of each tournament to keep")
    scopes = [Scopes(store).find(caller, ref) for ref in keep]
    kept = {tournament.number: tournament for scope in scopes for tournament in scope.rounds}
    played = {bot.hash for tournament in kept.values() for bot in tournament.plan.entrants}
    old = [each for each in store.tournaments.find(ended_by=cutoff, pruned=False) if each.number not in kept]
    if old and not dry_run:
        for tournament in old:
            store.matches.prune(tournament.number)
        store.database.give_back_space()
    sizes = store.packages.free(lambda: _needed(store, cutoff) | played, dry_run)
    games = sum(tournament.games_played for tournament in old)
    return Pruned(len(old), games, len(sizes), sum(sizes), tuple(scope.id for scope in scopes))


def _needed(store: Store, cutoff: str) -> set[str]:
    ladder = store.ladder.record()
    field = store.ladder.field(ladder) if ladder else []
    return store.bots.needed_hashes(cutoff) | {version.entrant.hash for version in field}
