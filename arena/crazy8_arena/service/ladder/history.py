"""How much each version has played, and with whom. Counted round by round, so that planning needs no ratings."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Protocol

from crazy8_arena.store.ratings import Division
from crazy8_arena.tournament.plan import Entrant, Plan
from crazy8_sdk.game.rules import Rules


class _Match(Protocol):
    @property
    def variant(self) -> str: ...
    @property
    def seating(self) -> tuple[int, ...]: ...
    @property
    def games(self) -> range: ...


class History:
    def __init__(self, rules: Mapping[str, Rules]) -> None:
        """Only games under these rules count."""
        self._rules = rules
        self.games: dict[Entrant, Counter[Division]] = defaultdict(Counter)
        self.met: dict[Entrant, Counter[Entrant]] = defaultdict(Counter)
        self.rounds: Counter[Entrant] = Counter()
        """Of its own."""

    def add(self, plan: Plan, matches: Iterable[_Match], times: int = 1) -> None:
        """With `times` -1, it takes a round back."""
        current = {name for name, rules in plan.rules.items() if self._rules.get(name) == rules}
        games = [self.games[bot] for bot in plan.entrants]
        for match in matches:
            for position in match.seating if match.variant in current else ():
                games[position][match.variant, len(match.seating)] += times * len(match.games)
        entrants = [plan.entrants[at] for at in plan.schedule.gauntlet]
        for entrant in entrants:
            self.rounds[entrant] += times
            for rival in set(plan.entrants).difference(entrants):
                self.met[entrant][rival] += times
                self.met[rival][entrant] += times
