"""The referee's loop: a heat's games side by side, so that each call to a bot carries many turns.

The loop visits the processes in order of seat. On a visit, every game that waits for that process takes one step. A
forced play waits for its step like a chosen one: if it went ahead, the game would come back early, and tell the next
bot that its opponent had no other card. A match opens new games only as its own end. So what shares a process's
batch, and in what order, follows from the public events of that process's own games, and from no other match, which
may be playing the same cards. Only the loss of a process touches all of its matches.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from time import monotonic

from crazy8_arena.match.job import HeatJob, HeatResult, SeatReport
from crazy8_arena.match.live import LiveGame, LiveMatch
from crazy8_arena.match.seat import Crowded, Overrun, Seat
from crazy8_arena.runners.base import Runner
from crazy8_arena.runners.building import BuildFailed, built
from crazy8_arena.runners.registry import runner_for
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import DRAW, PASS, table_for

SeatMaker = Callable[[HeatJob, SeatReport, Runner], Seat]
MOST_OPEN_GAMES = 1250
"""For one process."""
_MOST_OPEN_IN_ALL = 5000
# More would only take turns at the cores, each on its clock.
_STARTED_AT_ONCE = 4


def play_heat(
    job: HeatJob,
    progress: Callable[[int], None] = lambda games: None,
    runner: Runner | None = None,
    make_seat: SeatMaker = Seat,
) -> HeatResult:
    """Raises `ArenaFailure` if the heat must be played again. `progress` is told how many games have ended."""
    bots = {}
    for bot, package in job.bots.items():  # before any clock runs
        try:
            if any(bot in sitting.seating for sitting in job.sittings):
                bots[bot] = built(package, job.runner, job.proven)
        except BuildFailed as failure:
            return HeatResult([], [SeatReport(bot, 0, start_error=str(failure), unbuilt=True)])
    return _Heat(replace(job, bots=bots), runner or runner_for(job.runner), make_seat).play(progress)


class _Heat:
    def __init__(self, job: HeatJob, runner: Runner, make_seat: SeatMaker) -> None:
        self._rules = job.rules
        self._table = table = table_for(job.rules, len(job.sittings[0].seating))
        self._deals = Deals(job.seed, job.variant, table.players, job.shuffle)
        reports: dict[tuple[int, int], SeatReport] = {}
        for at, sitting in enumerate(job.sittings):
            for seat, bot in enumerate(sitting.seating):
                reports.setdefault((seat, bot), SeatReport(bot, seat)).matches.append(at)
        self._seats = {place: make_seat(job, reports[place], runner) for place in sorted(reports)}
        self._watched = any(seat.watches for seat in self._seats.values())
        busiest = max(len(report.matches) for report in reports.values())
        most_open = max(1, min(MOST_OPEN_GAMES // busiest, _MOST_OPEN_IN_ALL // len(job.sittings)))
        self._matches = {
            LiveMatch(sitting.deals, most_open): [self._seats[place] for place in enumerate(sitting.seating)]
            for sitting in job.sittings
        }
        for match, seats in self._matches.items():
            for joining in seats:
                joining.join(match)

    def play(self, progress: Callable[[int], None]) -> HeatResult:
        seats = list(self._seats.values())
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(_stop, seats)
            _start(seats)
            try:
                self._play_games(seats, progress)
            except Overrun:
                return HeatResult([], [seat.report for seat in seats])
            for seat in seats:
                seat.finish()
        return HeatResult([match.result() for match in self._matches], [seat.report for seat in seats])

    def _play_games(self, seats: list[Seat], progress: Callable[[int], None]) -> None:
        matches = list(self._matches)
        while matches := [match for match in matches if match.ended < len(match.deals)]:
            for match in matches:
                if match.set_aside or match.opened < len(match.deals):
                    self._open(match)
            for seat in seats:
                if seat.queue:
                    self._visit(seat)
            progress(sum(match.ended for match in self._matches))

    def _visit(self, seat: Seat) -> None:
        games = seat.queue.copy()
        try:
            seat.choose(games)
        except Crowded as crowded:  # no game steps, or the forced ones would be seen to go ahead
            for match, share in crowded.shares.items():
                match.narrow(share)
        else:
            seat.queue.clear()
            self._advance(games, step=True)

    def _open(self, match: LiveMatch) -> None:
        room = match.most_open - match.in_play
        resumed, match.set_aside = match.set_aside[:room], match.set_aside[room:]
        numbers = range(match.opened, min(len(match.deals), match.opened + room - len(resumed)))
        match.opened += len(numbers)
        table, shuffle = self._table, self._deals.shuffle
        new = [LiveGame(match, at, State(table, shuffle(match.deals[at]))) for at in numbers]
        self._advance(resumed + new, step=False)

    def _advance(self, games: list[LiveGame], step: bool) -> None:
        # Some moves need not wait, because everyone can see that they were forced: a draw or a pass under
        # `must_play`, and whatever has only one form after a draw that leaves only the drawn card playable.
        # Under `multiples` that card's forms depend on the rest of the hand, so hurrying would give the hand away.
        rules = self._rules
        plainly_forced = (DRAW, PASS) if rules.must_play else ()
        draw_decides = rules.draw == "until_playable" or (rules.draw == "one_then_play" and rules.must_play)
        draw_decides &= not rules.multiples
        if self._watched:
            plainly_forced, draw_decides = (), False
        for game in games:
            state = game.state
            if step:
                state.step(state.legal[game.choice])
                game.choice = 0
            while len(legal := state.legal) == 1 and (legal[0] in plainly_forced or (draw_decides and state.drawn)):
                state.step(legal[0])
            if legal:
                game.match.queues[state.seat].append(game)
            else:
                for seat in self._matches[game.match]:
                    seat.game_over(game)
                game.match.close(game)


def _start(seats: list[Seat]) -> None:
    """A few at a time, and a bot's processes together, so that the heat waits only once for one that loads slowly."""
    seats = sorted(seats, key=lambda seat: seat.report.bot)
    for seat in seats[:_STARTED_AT_ONCE]:
        seat.launch()
    for at, seat in enumerate(seats):
        began = monotonic()
        seat.connect()
        seat.report.held += monotonic() - began
        if at + _STARTED_AT_ONCE < len(seats):
            seats[at + _STARTED_AT_ONCE].launch()


def _stop(seats: list[Seat]) -> None:
    """Together, since most of it is waiting for the runner."""
    with ThreadPoolExecutor(len(seats)) as threads:
        list(threads.map(Seat.stop, seats))
