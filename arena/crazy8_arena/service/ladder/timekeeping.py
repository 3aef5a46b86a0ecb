"""Holding rounds to the paces that they were planned for.

A bot may be quick in its check and slow afterwards. When a process takes several times what was planned, its round is
dropped, and that bot is planned for at the slower pace. That pace holds for a day and at least triples each time, so
a bot cannot go on dropping the rounds that it is losing.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import monotonic

from crazy8_arena.match.job import HeatJob, HeatResult, Pace
from crazy8_arena.service.ladder.lineup import ROUND_SECONDS
from crazy8_arena.tournament.estimate import usual_game
from crazy8_arena.tournament.plan import Entrant

GRACE_SECONDS = 5.0
_TIMES_THE_PLAN = 3
_REMEMBERED_SECONDS = 24 * 3600
# A bot that has never been timed is taken to be quick. If it is not, it overruns.
_UNTIMED = Pace(0.0001, 0.1, None)


@dataclass
class Timed:
    """A round under way."""

    bots: Sequence[Entrant]
    paces: Sequence[Pace] | None
    """As planned, by entrant. Without them it has no allowances."""
    first: bool
    seconds: float = 0.0
    """Of one worker, in the heats that have ended."""
    culprit: Entrant | None = None


class Timekeeping:
    """Each round's thread writes only to its own `Timed`, and whole entries to the rest."""

    def __init__(self) -> None:
        self.rounds: dict[str, Timed] = {}
        """By seed."""
        self._slowest: dict[str, tuple[float, float]] = {}  # by hash: seconds a choice, and until when

    def pace(self, bot: Entrant, measured: Pace | None) -> Pace:
        """What to plan with."""
        pace = measured or _UNTIMED
        slowest, until = self._slowest.get(bot.hash, (0.0, 0.0))
        seconds = pace.choice_seconds or _UNTIMED.choice_seconds or 0
        return pace._replace(choice_seconds=max(seconds, slowest if monotonic() < until else 0))

    def is_urgent(self, seed: str) -> bool:
        """A first round is, until it has had a round's time."""
        timed = self.rounds.get(seed)
        return timed is not None and timed.first and timed.seconds < ROUND_SECONDS

    def limited(self, job: HeatJob) -> HeatJob:
        if not (timed := self.rounds.get(job.seed)) or not timed.paces:
            return job
        games: Counter[tuple[int, int]] = Counter()
        for seating, deals in job.sittings:
            games.update(dict.fromkeys(enumerate(seating), len(deals)))
        size = len(job.sittings[0].seating)
        choices = usual_game(job.rules, size).choices / size
        allowances = {
            (seat, bot): GRACE_SECONDS + _TIMES_THE_PLAN * count * choices * (timed.paces[bot].choice_seconds or 0)
            for (seat, bot), count in games.items()
        }
        return replace(job, allowances=allowances)

    def landed(self, job: HeatJob, result: HeatResult) -> str | None:
        if not (timed := self.rounds.get(job.seed)):
            return None if result.matches else "it overran its time"
        game = usual_game(job.rules, len(job.sittings[0].seating))
        games = sum(len(match.moves) for match in result.matches)
        timed.seconds += sum(seat.held for seat in result.seats) + games * game.engine_seconds
        for seat in result.seats:
            # A start that hangs leaves no measured pace, and must not pass for quick.
            if timed.paces and (seat.overran or (seat.start_error and seat.held > GRACE_SECONDS)):
                bot, planned = timed.bots[seat.bot], timed.paces[seat.bot].choice_seconds or 0
                seen = min(seat.held / max(1, seat.asked * seat.overran), job.clock.move_ms / 1000)
                slowest = max(seen, _TIMES_THE_PLAN * planned * seat.overran)
                self._slowest[bot.hash] = slowest, monotonic() + _REMEMBERED_SECONDS
                if seat.overran:
                    timed.culprit = bot
                    return f"{bot.label} was far slower than it had been; its rounds will have fewer games"
        return None
