"""Where a ladder's last version stood, for as long as the one that replaced it is provisional."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from crazy8_arena.tournament.plan import Entrant
from crazy8_sdk.v1 import arena_pb2 as pb


def predecessors(
    field: Sequence[Entrant],
    games: Mapping[Entrant, int],
    replaced: Collection[str],
    submitted: Collection[Entrant],
    enough: int,
) -> dict[Entrant, Entrant]:
    """For each version in the field with fewer than `enough` games, the owner's last that says more.

    That is an earlier version of its name, or else of a name that was `replaced` to make room. A name changes hands
    only with its bot, so a `submitted` version counts whoever had it. `games` has all that have played, newest first.
    """
    found: dict[Entrant, Entrant] = {}
    for bot in field:
        if (own := games.get(bot, 0)) >= enough:
            continue
        earlier = [
            other
            for other, its in games.items()
            if (other.owner == bot.owner or (other.name == bot.name and other in submitted))
            and (other.version < bot.version if other.name == bot.name else other.name in replaced)
            and (its >= enough or (its and not own))
            and other not in field
            and other not in found.values()
        ]
        if earlier:
            found[bot] = min(earlier, key=lambda other: (games[other] < enough, other.name != bot.name))
    return found


def add_previous(table: pb.GetRatingsResponse, before: pb.GetRatingsResponse, last: Mapping[Entrant, Entrant]) -> None:
    """`before` is the same table with each version's predecessor ranked in its place."""
    now, then = ({(row.bot, row.version, row.owner): row for row in its.ratings} for its in (table, before))
    for bot, other in last.items():
        row, old = now[bot.name, bot.version, bot.owner], then[other.name, other.version, other.owner]
        if old.games:
            row.previous_bot, row.previous_version = old.bot, old.version
            row.previous_rank, row.previous_mu = old.rank, old.mu
