"""The score of one tie of a knockout, deal by deal, and how much of it luck could explain."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Sequence

from crazy8_arena.match.played import Played
from crazy8_arena.tournament.schedule import Match
from crazy8_sdk.client.results import RunningScore, Tie

_LUCK = 0.05
_MOST_COUNTED_EXACTLY = 200
_POINTS = 40


class TieScore:
    """A bot scores each game that it finishes ahead in. Side 0 is the upper bot of the bracket."""

    def __init__(self, round: int, bots: Sequence[int]) -> None:
        self.round, self.bots = round, bots
        self.playoffs = 0
        """How many it has been given."""
        self.winner: int | None = None
        self._matches: list[tuple[Match, bytes]] = []
        self._faults = [0, 0]
        self._wins: dict[int, list[int]] = {}  # by deal, over both seatings and all variants

    def add(self, match: Match, played: Played) -> None:
        """In order of number."""
        self._matches.append((match, played.places))
        sides = [self.bots.index(bot) for bot in match.seating]
        for side, faults in zip(sides, played.faults, strict=True):
            self._faults[side] += faults
        for deal, first, second in zip(match.deals, played.places[::2], played.places[1::2], strict=True):
            wins = self._wins.setdefault(deal, [0, 0])
            wins[sides[0]] += first < second
            wins[sides[1]] += second < first

    def settle(self, most_playoffs: int) -> None:
        """Once all that it was given has been added: it gets a winner, or else another play-off."""
        if lead := sum(self._leads):
            self.winner = self.bots[lead < 0]
        elif self.playoffs < most_playoffs:
            self.playoffs += 1
        else:
            self.winner = min(self.bots)

    def result(self, tournament: str, labels: Sequence[str]) -> Tie:
        upper, lower = (sum(wins[side] for wins in self._wins.values()) for side in (0, 1))
        decided = self.winner is not None
        # One that was level has had several tries at a lead, so the lead that it ends with proves nothing.
        chance = 1.0 if self.playoffs else chance_of_lead(self._leads)
        return Tie(
            round=self.round,
            bots=tuple(labels[bot] for bot in self.bots),
            winner=None if self.winner is None else labels[self.winner],
            seeds=tuple(bot + 1 for bot in self.bots),
            wins=(upper, lower),
            faults=tuple(self._faults),
            deals=len(self._wins),
            games=sum(len(match.deals) for match, _ in self._matches),
            decided_by=("seeding" if upper == lower else "playoff" if self.playoffs else "deals") if decided else None,
            within_luck=chance > _LUCK if decided else None,
            chance=chance if decided else None,
            game=f"{tournament}-g{self._deciding_game()}" if decided else None,
        )

    def running(self) -> RunningScore:
        count = len(self._wins)
        marks = sorted({-(-count * point // _POINTS) for point in range(_POINTS + 1)})
        totals = ([0, *itertools.accumulate(wins[side] for wins in self._wins.values())] for side in (0, 1))
        return RunningScore(tuple(marks), *(tuple(total[mark] for mark in marks) for total in totals))

    @property
    def _leads(self) -> list[int]:
        return [upper - lower for upper, lower in self._wins.values()]

    def _deciding_game(self) -> int:
        """One that the winner won, on the deal that put it ahead for good. Failing that, the first."""
        sign = 1 if self.winner == self.bots[0] else -1
        before = itertools.accumulate(self._leads, initial=0)
        deal = max(deal for deal, lead in zip(self._wins, before, strict=False) if sign * lead <= 0)
        for match, places in self._matches:
            if deal in match.deals:
                at, seat = match.deals.index(deal), match.seating.index(self.winner)
                if places[2 * at + seat] < places[2 * at + 1 - seat]:
                    return match.games[at]
        return self._matches[0][0].first_game


def chance_of_lead(leads: Sequence[int]) -> float:
    """How often one of two equal bots would end so far ahead. `leads` are by whole deal, since its games hang together.

    Between equals, each deal's lead could as well have gone the other way.
    """
    sizes, lead = [abs(lead) for lead in leads if lead], abs(sum(leads))
    if len(sizes) > _MOST_COUNTED_EXACTLY:
        step = math.gcd(*sizes)  # totals lie twice this far apart
        return min(1.0, math.erfc((lead - step) / math.sqrt(2 * sum(size * size for size in sizes))))
    ways = Counter({0: 1})
    for size in sizes:
        ways, before = Counter(), ways
        for total, count in before.items():
            ways[total + size] += count
            ways[total - size] += count
    return sum(count for total, count in ways.items() if abs(total) >= lead) / (1 << len(sizes))
