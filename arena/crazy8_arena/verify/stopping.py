"""A comparison's test, run again on the refereed games to show that it stopped where its rule says."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from crazy8_arena.compare.judge import Judge, Played
from crazy8_arena.tournament.plan import Terms
from crazy8_arena.tournament.schedule import Match, StagedSchedule
from crazy8_sdk.game.rules import Rules


class Stopping:
    """Holds a game only until its stage is whole."""

    def __init__(self, terms: Terms, schedule: StagedSchedule, seed: str) -> None:
        self._terms, self._schedule = terms, schedule
        self._stages = schedule.stages(seed)
        self._stage = next(self._stages)
        self._next_game = 0
        self._games: dict[int, tuple[bytes, Sequence[int], Sequence[int]]] = {}
        self._decided_at: int | None = None
        self.judge: Judge | None = None

    def add(
        self, game: int, record: bytes, places: Sequence[int], faults: Sequence[int], rules: Mapping[str, Rules]
    ) -> None:
        self._games[game] = record, places, faults
        while self._stage and self._next_game in self._games:
            self._next_game += 1
            if self._next_game == self._stage[-1].first_game + len(self._stage[-1].deals):
                self.judge = self.judge or Judge(self._terms, self._schedule, rules)
                self.judge.add(map(self._played, self._stage))
                if self._decided_at is None and self.judge.verdict != "undecided":
                    self._decided_at = self.judge.deals
                self._stage = next(self._stages, [])

    def problem(self, finished: bool) -> str | None:
        """For once all its games have been added."""
        deals, most = self.judge.deals if self.judge else 0, self._terms.max_deals
        if self._decided_at is not None and self._decided_at < deals:
            return f"the comparison was decided after {self._decided_at:,} deals, but went on to {deals:,}"
        if finished and self._decided_at is None and deals != most:
            return f"the comparison stops undecided after {deals:,} of {most:,} deals, so later games are missing"
        return None

    def _played(self, match: Match) -> Played:
        games = [self._games.pop(match.first_game + index) for index in range(len(match.deals))]
        faults = [sum(seat in faulted for _, _, faulted in games) for seat in range(len(match.seating))]
        return Played(match, [record for record, _, _ in games], b"".join(bytes(p) for _, p, _ in games), faults)
