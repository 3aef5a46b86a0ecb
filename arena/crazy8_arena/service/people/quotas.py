"""What an entrant's private tournaments may take. Admins have no limits."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import product

from crazy8_arena.errors import OverLimit
from crazy8_arena.match.job import TimeControl
from crazy8_arena.service.options import Quotas
from crazy8_arena.store.database import timestamp
from crazy8_arena.store.store import Store
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.tournament.estimate import usual_game
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.game.rules import Rules

MOST_DEALS_PER_MATCH = 100
MOST_MOVES_PER_MATCH = 10_000
MOST_MOVES_PER_GAME = 3000
"""Of house rules. Both counts of moves are averages in random play."""


class Allowance:
    def __init__(self, store: Store, quotas: Quotas, user: str) -> None:
        self._store = store
        self._quotas = quotas
        self._user = user

    def require(self, games: int, matches: int = 0) -> None:
        quotas = self._quotas
        unfinished = self._store.tournaments.find(owner=self._user, ended=False)
        if len(unfinished) >= (most := quotas.private_tournaments_at_once):
            raise OverLimit(f"you may have {most} unfinished tournaments; wait for one, or cancel it")
        games_left, matches_left = self.left_today()
        for what, wanted, left, quota in (
            ("games", games, games_left, quotas.private_games_per_day),
            ("matches", matches, matches_left, quotas.private_matches_per_day),
        ):
            if wanted > left:
                raise OverLimit(f"that is {wanted:,} {what}, but you have {left:,} left of your {quota:,} a day")

    def left_today(self) -> tuple[int, int]:
        """Games and matches."""
        quotas, since = self._quotas, timestamp(datetime.now(UTC) - timedelta(1))
        today = self._store.tournaments.find(owner=self._user, created_after=since)
        costs = [self._cost(tournament) for tournament in today]
        games, matches = sum(cost[0] for cost in costs), sum(cost[1] for cost in costs)
        return max(0, quotas.private_games_per_day - games), max(0, quotas.private_matches_per_day - matches)

    def _cost(self, tournament: StoredTournament) -> tuple[int, int]:
        if not tournament.ended:
            longest = tournament.plan.schedule.longest
            return longest.games, longest.match_count
        games, matches = json.loads(self._store.database.setting(_begun(tournament)) or "[0, 0]")
        return max(games, tournament.games_played), max(1, matches, tournament.matches_played)


def charge_begun(store: Store, tournament: StoredTournament, games: int, matches: int) -> None:
    """Cancelling drops unfinished matches, but they have had the workers. The counts are those since `tournament`."""
    begun = tournament.games_played + games, tournament.matches_played + matches
    store.database.set_setting(_begun(tournament), json.dumps(begun))


def _begun(tournament: StoredTournament) -> str:
    return f"begun_in_{tournament.id}"


def check_clock(wanted: TimeControl, ladder: TimeControl) -> None:
    for setting in ("start_s", "move_ms", "reserve_ms"):
        most = max(getattr(ladder, setting), getattr(TimeControl(), setting))
        if getattr(wanted, setting) > most:
            raise OverLimit(f"clock.{setting} may be at most {most:g} in a private tournament")


def check_rules(variants: Mapping[str, Rules], players: Sequence[int], ladder: Collection[Rules]) -> None:
    """The quota counts games, so house rules may not make one endless."""
    allowed = [*map(Rules.preset, PRESETS), *ladder]
    for name, rules in variants.items():
        if rules in allowed:
            continue
        # Bots that stall can reach these limits, however short a game is in random play.
        for setting in ("move_limit", "round_limit"):
            most = max(getattr(known, setting) for known in allowed)
            if getattr(rules, setting) > most:
                raise OverLimit(f"{name}: {setting} may be at most {most:,} in a private tournament")
        for size in sorted(set(players)):
            if usual_game(rules, size).moves > MOST_MOVES_PER_GAME:
                raise OverLimit(
                    f"a game of {name} for {size} lasts over {MOST_MOVES_PER_GAME:,} moves, which is the limit for "
                    "house rules in a private tournament; lower its target, round_limit or move_limit"
                )


def match_length(variants: Mapping[str, Rules], players: Sequence[int], asked: int | None) -> int:
    """In deals: few, so that nobody waits long for a worker. It follows from the rules, never from the workers."""
    longest = max(usual_game(rules, size).moves for rules, size in product(variants.values(), set(players)))
    most = max(1, min(MOST_DEALS_PER_MATCH, int(MOST_MOVES_PER_MATCH / max(1, longest))))
    if asked and asked > most:
        raise OverLimit(f"deals_per_match may be at most {most} in a private tournament with these rules")
    return asked or most
