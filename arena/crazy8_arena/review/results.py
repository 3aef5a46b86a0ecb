"""What the places alone show: where a bot does worst, and the deals that it lost from every seat."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from crazy8_arena.names import labeller
from crazy8_arena.review.estimates import mean
from crazy8_arena.review.findings import LostDeal, Spot
from crazy8_sdk.client.results import GameSummary
from crazy8_sdk.game.scoring import wins

Version = tuple[str, int]


class Cards(NamedTuple):
    """Games that have this in common were dealt alike. Each round of the ladder has a seed of its own."""

    tournament: str
    variant: str
    players: int
    deal: int


def cards_of(game: GameSummary) -> Cards:
    return Cards(game.game.partition("-")[0], game.variant, len(game.seats), game.deal)


def seated(game: GameSummary) -> tuple[Version, ...]:
    return tuple(zip(game.seats, game.versions, strict=True))


class Results:
    """One version's games. In a comparison it may have several seats at a table."""

    def __init__(self, bot: Version, games: Iterable[GameSummary]) -> None:
        self.bot = bot
        self.games = [game for game in games if bot in seated(game)]
        self._label = labeller(other for game in self.games for other in seated(game))

    def seats(self, game: GameSummary) -> list[int]:
        return [seat for seat, bot in enumerate(seated(game)) if bot == self.bot]

    def won(self, game: GameSummary) -> bool:
        return any(wins(game.places)[seat] for seat in self.seats(game))

    def faults(self) -> int:
        return sum(fault.seat in self.seats(game) for game in self.games for fault in game.faults)

    def by_variant(self) -> tuple[Spot, ...]:
        return _spots((f"{game.variant} for {len(game.seats)}", game, score) for game, _, score in self._duels())

    def by_opponent(self) -> tuple[Spot, ...]:
        return _spots((self._label(*rival), game, score) for game, rival, score in self._duels())

    def whole_deals(self) -> list[list[GameSummary]]:
        """The games of each deal that a table played from all its seats."""
        deals: dict[tuple[Cards, frozenset[tuple[Version, ...]]], list[GameSummary]] = defaultdict(list)
        for game in self.games:
            bots = seated(game)
            deals[cards_of(game), frozenset(bots[at:] + bots[:at] for at in range(len(bots)))].append(game)
        return [games for (_, seatings), games in deals.items() if seatings == set(map(seated, games))]

    def lost(self, deals: Iterable[Sequence[GameSummary]]) -> tuple[LostDeal, ...]:
        """Those in which its places were worst come first."""
        lost = [games for games in deals if all(not self.won(game) and any(wins(game.places)) for game in games)]
        lost.sort(key=lambda games: np.mean([score for _, _, score in self._duels(games)]))
        return tuple(
            LostDeal(
                *cards_of(games[0])[1:],
                tuple(self._label(*bot) for bot in dict.fromkeys(seated(games[0])) if bot != self.bot),
                tuple(game.game for game in games),
            )
            for games in lost
        )

    def _duels(self, games: Sequence[GameSummary] | None = None) -> Iterator[tuple[GameSummary, Version, float]]:
        """For each rival in each game: 1 if the bot finished ahead, and a half for a tie."""
        for game in games or self.games:
            for seat in self.seats(game):
                own = game.places[seat]
                for rival, place in zip(seated(game), game.places, strict=True):
                    if rival != self.bot:
                        yield game, rival, 0.5 if place == own else float(own < place)


def _spots(duels: Iterable[tuple[str, GameSummary, float]]) -> tuple[Spot, ...]:
    deals: dict[Cards, int] = {}
    scores: dict[str, list[tuple[int, float]]] = defaultdict(list)
    games: Counter[str] = Counter()
    latest: dict[str, GameSummary] = {}
    for name, game, score in duels:
        scores[name].append((deals.setdefault(cards_of(game), len(deals)), score))
        games[name] += latest.get(name) is not game
        latest[name] = game

    def by_deal(its: Sequence[tuple[int, float]]) -> np.ndarray:
        numbers, values = zip(*its, strict=True)
        return np.array([np.bincount(numbers, weights, len(deals)) for weights in (values, None)], float)

    spots, everywhere = [], sum(map(by_deal, scores.values()))
    for name, its in scores.items():
        sums = by_deal(its)
        here = mean(*sums)
        interval = here.interval(surprise=1 / here.deals)
        gap = here.minus(mean(*everywhere - sums)).interval(len(scores), surprise=1 / here.deals)
        bounded = interval and (round(max(0.0, interval[0]), 4), round(min(1.0, interval[1]), 4))
        spots.append(Spot(name, games[name], round(here.value, 4), bounded, worse=bool(gap and gap[1] < 0)))
    return tuple(sorted(spots, key=lambda spot: spot.score))
