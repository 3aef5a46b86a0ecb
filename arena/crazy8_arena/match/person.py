"""A match of one game with a person in it: the seats that the referee is given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from crazy8_arena.match.job import HeatJob, HeatResult, SeatReport
from crazy8_arena.match.live import LiveGame
from crazy8_arena.match.process import Broken
from crazy8_arena.match.referee import play_heat
from crazy8_arena.match.seat import Seat
from crazy8_arena.runners.base import Runner


class Attendant(Protocol):
    """Stands between the game and a person, and passes on only what their seat may see."""

    def follow(self, game: LiveGame) -> None:
        """Called once before each move, whoever is to make it, and once when the game is over."""

    def choose(self, game: LiveGame) -> int:
        """A position in the legal actions."""


class CannotStart(Exception):
    def __init__(self, seat: int, detail: str, unbuilt: bool = False) -> None:
        super().__init__(seat, detail, unbuilt)
        self.seat, self.detail, self.unbuilt = seat, detail, unbuilt


def play_with_person(job: HeatJob, own: int, attendant: Attendant) -> HeatResult:
    """The job's bot in seat `own` is never started. Raises `CannotStart` before any card is dealt."""

    class PersonSeat(Seat):
        watches = True

        def launch(self) -> None:
            """There is no process."""

        connect = launch

        def choose(self, games: Sequence[LiveGame]) -> None:
            for game in games:
                attendant.follow(game)
                game.choice = attendant.choose(game)

        def game_over(self, game: LiveGame) -> None:
            attendant.follow(game)

    class Opponent(Seat):
        def connect(self) -> None:
            super().connect()
            if self.report.start_error:
                raise CannotStart(self._seat, self.report.start_error)

        def choose(self, games: Sequence[LiveGame]) -> None:
            for game in games:
                attendant.follow(game)
                super().choose([game])

        def _restart(self, broken: Broken) -> None:
            """It has lost its only game, and will not be asked again."""
            self._process = None

    def make_seat(job: HeatJob, report: SeatReport, runner: Runner) -> Seat:
        return (PersonSeat if report.seat == own else Opponent)(job, report, runner)

    result = play_heat(replace(job, proven=False), make_seat=make_seat)
    if (report := result.seats[0]).unbuilt:
        seats = [seat for seat, bot in enumerate(job.sittings[0].seating) if job.bots[bot] == job.bots[report.bot]]
        raise CannotStart(next(seat for seat in seats if seat != own), report.start_error or "", unbuilt=True)
    return result
