"""What pages are made from: one tournament or the ladder, as one reader may see it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from crazy8_sdk.client.results import GameSummary, HeadToHead, Rating, TimeUsed, TournamentInfo, VariantSummary
from crazy8_sdk.game.rules import Rules

BotKey = tuple[str, int]
"""A name and a version."""


class Division(NamedTuple):
    """An empty variant and 0 players mean all."""

    variant: str = ""
    players: int = 0


OVERALL = Division()


class GameFilter(NamedTuple):
    bot: str = ""
    variant: str = ""
    players: int = 0
    result: str = ""
    faults: bool = False
    deal: int | None = None


class Source(Protocol):
    """It holds back whatever its reader may not see, so pages show all that they are given."""

    info: TournamentInfo

    @property
    def own_bots(self) -> Collection[BotKey]:
        """The reader's and their team's. None, if the pages may be passed on."""

    def freshness(self) -> Literal["current", "behind", "failed"]:
        """Whether the ratings count every stored game."""

    def ratings(self, division: Division) -> Sequence[Rating]: ...

    def ratings_by(self, divisions: Sequence[Division]) -> Mapping[Division, Sequence[Rating]]: ...

    def versions(self, name: str) -> Sequence[Rating]:
        """The overall rating of each version of a bot, including those that have left the ladder."""

    def duels(self, division: Division, bots: Collection[BotKey]) -> Sequence[HeadToHead]:
        """These bots against every opponent."""

    def time_used(self, bot: BotKey) -> TimeUsed | None:
        """Only if `games_are_open`."""

    def summaries(self) -> Sequence[VariantSummary]: ...

    def rules(self, variant: str) -> Rules: ...

    def games(self, wanted: GameFilter, offset: int, limit: int) -> tuple[Sequence[GameSummary], int]:
        """A page of games, and how many there are on all pages. Only if `games_are_open`."""

    def game(self, game_id: str) -> dict[str, Any]: ...

    def same_deal(self, game_id: str) -> Sequence[GameSummary]:
        """The game, and those in which its table played the same cards from other seats."""


def games_are_open(info: TournamentInfo) -> bool:
    """Stricter than the arena is with its owner: a page may be read by anyone, the playing bots included."""
    return info.id == "ladder" or info.ended is not None


def key_of(row: Rating | HeadToHead) -> BotKey:
    return row.bot, row.version


def round_of(game_id: str) -> str:
    """The id of the tournament, or round of the ladder, that holds the game."""
    return game_id.partition("-")[0]


def labels_of(game: GameSummary) -> list[str]:
    return [f"{name}@{version}" for name, version in zip(game.seats, game.versions, strict=True)]
