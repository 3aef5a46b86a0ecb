"""Whose turn it is. Pure: no clock, no store, and never a game's result, so that no interval is biased by it.

Owners share machine time. Versions that have had no round go first; then the one whose next second of play narrows
the table most. But nobody gets far ahead of the owner who has had least.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from crazy8_arena.match.job import Pace
from crazy8_arena.store.ratings import Division
from crazy8_arena.tournament.plan import Entrant

LEAD_SECONDS = 60.0
"""How far an owner may get ahead. For a first round it is twice this, so that only a flood of versions meets it."""
# Of `enough_games`. House bots get far more as opponents, unless they are too slow to be chosen.
_ENOUGH_FOR_THE_HOUSE = 0.1


@dataclass(frozen=True, eq=False)
class Contender:
    """A version in the field. Rounds under way count as played."""

    bot: Entrant
    pace: Pace
    game_seconds: float
    """What a game costs for its sake: its choices, and a share of refereeing and of starting it."""
    games: Mapping[Division, int]
    """In every division that the field can fill."""
    place: int | None
    """In the queue for first rounds. A house bot has none."""
    had_round: bool = False
    rounds_dropped: int = 0
    met: Mapping[Entrant, int] = field(default_factory=dict)
    """In how many rounds."""

    @property
    def account(self) -> str:
        return "" if self.place is None else self.bot.owner

    @property
    def is_new(self) -> bool:
        return self.place is not None and not self.had_round

    def wants_games(self, enough: int) -> bool:
        """A variant or table size that is new to it needs games, however many it has of the others."""
        wanted = enough * (_ENOUGH_FOR_THE_HOUSE if self.place is None else 1)
        return self.is_new or sum(self.games.values()) < wanted or not all(self.games.values())


class Turns:
    def __init__(self) -> None:
        self._spent: dict[str, float] = defaultdict(float)
        self._least = 0.0

    def charge(self, accounts: Sequence[str], seconds: float) -> None:
        """In equal parts. A negative charge is a refund."""
        for account in accounts:
            self._spent[account] += seconds / len(accounts)

    def order(self, waiting: Sequence[Contender]) -> tuple[list[Contender], list[Contender]]:
        """Those who may have a round now, and those who are too far ahead; each in order."""
        spent = self._spent
        for contender in waiting:  # time that an owner had no use for is not saved up
            spent[contender.account] = max(spent[contender.account], self._least)
        self._least = min((spent[contender.account] for contender in waiting), default=self._least)
        ordered = _by_place(each for each in waiting if each.is_new)
        ordered += sorted((each for each in waiting if not each.is_new), key=self.need)
        ahead = {each for each in waiting if spent[each.account] > self._least + LEAD_SECONDS * (1 + each.is_new)}
        return [each for each in ordered if each not in ahead], [each for each in ordered if each in ahead]

    def need(self, contender: Contender) -> float:
        """Lowest first. A rating's variance goes as 1 / games, so a game takes 1 / games² off it."""
        games = sum(contender.games.values()) if all(contender.games.values()) else 0
        return games**2 * contender.game_seconds


def _by_place(newcomers: Iterable[Contender]) -> list[Contender]:
    """Each owner's first before anyone's second. A dropped round lets the others who wait go first."""
    earlier: Counter[str] = Counter()
    keys = {}
    for each in sorted(newcomers, key=lambda each: (each.rounds_dropped, each.place)):
        keys[each] = each.rounds_dropped, earlier[each.account]
        earlier[each.account] += 1
    return sorted(keys, key=keys.__getitem__)
