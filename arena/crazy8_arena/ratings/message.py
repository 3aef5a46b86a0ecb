"""A ranking as the protocol carries it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from .types import Ranking

if TYPE_CHECKING:
    from crazy8_sdk.v1 import arena_pb2 as pb


class Rated(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def version(self) -> int: ...
    @property
    def owner(self) -> str: ...


def as_message(ranking: Ranking, bots: Sequence[Rated]) -> pb.GetRatingsResponse:
    from crazy8_sdk.v1 import arena_pb2 as pb  # rating alone needs neither the SDK nor protobuf

    message = pb.GetRatingsResponse(games=ranking.games)
    for row in ranking.rows:
        bot = bots[row.bot]
        rating = message.ratings.add(
            rank=row.rank,
            bot=bot.name,
            version=bot.version,
            owner=bot.owner,
            mu=row.mu,
            sigma=row.sigma,
            win_rate=row.win_rate,
            games=row.games,
            wins=row.wins,
            faults=row.faults,
            provisional=row.provisional,
        )
        if row.mu_interval:
            rating.mu_low, rating.mu_high = row.mu_interval
        if row.rank_interval:
            rating.rank_low, rating.rank_high = row.rank_interval
        if row.win_rate_interval:
            rating.win_rate_low, rating.win_rate_high = row.win_rate_interval
    for duel in ranking.head_to_head:
        meeting = message.head_to_head.add(
            bot=bots[duel.bot].name,
            version=bots[duel.bot].version,
            opponent=bots[duel.opponent].name,
            opponent_version=bots[duel.opponent].version,
            games=duel.games,
            ahead=duel.ahead,
            tied=duel.tied,
            behind=duel.behind,
            score=duel.score,
        )
        if duel.interval:
            meeting.score_low, meeting.score_high = duel.interval
    return message
