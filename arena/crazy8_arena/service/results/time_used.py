"""The time that a bot has used in a tournament, or on the ladder."""

from __future__ import annotations

from crazy8_arena.match.timing import together
from crazy8_arena.service.results.scopes import Scope
from crazy8_arena.store.store import Store
from crazy8_sdk.client.results import TimeUsed

_LATEST_ROUNDS = 20


def time_used(store: Store, scope: Scope, name: str, version: int) -> TimeUsed | None:
    """Callers wait for a sealed tournament to end, since a bot could signal its cards by how long it takes."""
    places = dict(store.tournaments.positions(name, version))
    if scope.tournament:
        rounds = [scope.tournament] if scope.tournament.number in places else []
    else:
        latest = sorted(places.keys() & scope.counted_matches().keys(), reverse=True)[:_LATEST_ROUNDS]
        rounds = [store.tournaments.get(number) for number in latest]
    if not rounds:
        return None
    clock = rounds[0].plan.clock
    alike = [one.number for one in rounds if one.plan.clock == clock]  # the ladder's may have been changed
    return together(store.timings.of(number, places[number]) for number in alike).summary(
        clock.move_ms, clock.reserve_ms
    )
