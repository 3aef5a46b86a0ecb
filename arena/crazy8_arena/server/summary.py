"""What each variant was like to play, for someone designing house rules."""

from __future__ import annotations

from collections import Counter, defaultdict

from crazy8_arena.server.scopes import Scope
from crazy8_arena.server.standings import Standings
from crazy8_arena.store.results import Results
from crazy8_sdk.client.results import VariantSummary


def summarise(scope: Scope, results: Results, standings: Standings) -> list[VariantSummary]:
    totals: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for tournament in scope.rounds:
        for match in results.matches(tournament.number):
            totals[match.variant, len(match.seating)].update(
                games=len(match.games),
                moves=match.total_moves(),
                rounds=match.rounds,
                asked=match.asked,
                blocked=match.blocked,
                firsts=match.places.count(1),
                leader_firsts=match.places[:: len(match.seating)].count(1),
            )
    summaries = []
    for variant in scope.settings:
        for players in scope.players:
            total = totals[variant, players]
            if games := total["games"]:
                rated = [row for row in standings.table(scope, variant, players).ratings if row.games]
                summaries.append(
                    VariantSummary(
                        variant=variant,
                        players=players,
                        games=games,
                        moves=total["moves"] / games,
                        rounds=total["rounds"] / games,
                        choices=total["asked"] / total["moves"],
                        first_seat_advantage=(total["leader_firsts"] - total["firsts"] / players) / games,
                        blocked=total["blocked"] / games,
                        win_rate_spread=_spread([row.win_rate for row in rated]),
                        mu_spread=_spread([row.mu for row in rated]),
                    )
                )
    return summaries


def _spread(values: list[float]) -> float:
    return max(values) - min(values) if values else 0.0
