"""What each variant was like to play, for someone designing house rules."""

from __future__ import annotations

from itertools import product

from crazy8_arena.service.results.scopes import Scope
from crazy8_arena.service.results.standings import Standings
from crazy8_arena.store.matches import Matches
from crazy8_sdk.client.results import VariantSummary


def summarise(scope: Scope, matches: Matches, standings: Standings, *, wait: bool = True) -> list[VariantSummary]:
    """`wait` is as for `Standings.table`."""
    totals, tables = matches.totals(scope.counted_matches()), standings.tables(scope, wait=wait)
    summaries = []
    for division in product(scope.settings, scope.players):
        if total := totals.get(division):
            variant, players = division
            rated = [row for row in tables[division].ratings if row.games] if division in tables else []
            summaries.append(
                VariantSummary(
                    variant=variant,
                    players=players,
                    games=total.games,
                    moves=total.moves / total.games,
                    rounds=total.rounds / total.games,
                    choices=total.asked / total.moves,
                    first_seat_advantage=(total.leader_firsts - total.firsts / players) / total.games,
                    blocked=total.blocked / total.games,
                    win_rate_spread=_spread([row.win_rate for row in rated]),
                    mu_spread=_spread([row.mu for row in rated]),
                )
            )
    return summaries


def _spread(values: list[float]) -> float:
    return max(values) - min(values) if values else 0.0
