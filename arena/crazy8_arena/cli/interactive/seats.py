"""A match of one game with a person in it: the seats that the referee is given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from crazy8_arena.cli.interactive.person import Person
from crazy8_arena.errors import BadInput
from crazy8_arena.match.job import HeatJob
from crazy8_arena.match.live import LiveGame
from crazy8_arena.match.referee import play_heat
from crazy8_arena.match.seat import Seat
from crazy8_arena.runners.registry import runner_for
from crazy8_sdk.game.table import table_for
from crazy8_sdk.game.view import View
from crazy8_sdk.game.watcher import Watcher


def play_with_person(job: HeatJob, names: Sequence[str], own: int) -> None:
    person = Person(job.variant, table_for(job.rules, len(names)), names, own)
    watcher: Watcher | None = None
    scores: Sequence[int] = ()

    def catch_up(game: LiveGame) -> View:
        nonlocal watcher, scores
        if watcher is None:
            watcher = Watcher(game.state, own)
            person.welcome()
        view, scores = watcher.view(), game.state.scores
        person.hear(view.new_events, scores)
        return view

    class PersonSeat(Seat):
        watches = True

        def launch(self) -> None:
            """There is no process."""

        connect = launch

        def choose(self, games: Sequence[LiveGame]) -> None:
            for game in games:
                view = catch_up(game)
                game.choice = view.legal.index(person.choose(view))

        def game_over(self, game: LiveGame) -> None:
            catch_up(game)

    class Opponent(Seat):
        def connect(self) -> None:
            super().connect()
            if self.report.start_error and watcher is None:  # later on, a failed restart is only a fault
                raise BadInput(f"{names[self._seat]} cannot start:\n{self.report.start_error}")

        def choose(self, games: Sequence[LiveGame]) -> None:
            for game in games:
                catch_up(game)
                known = len(game.match.faults)
                super().choose([game])
                for fault in game.match.faults[known:]:
                    person.hear_of_fault(fault.seat, fault.kind, fault.detail)

    runner = runner_for(job.runner)
    runner.check()
    kinds = [PersonSeat if seat == own else Opponent for seat in range(len(names))]
    result = play_heat(
        replace(job, proven=False),
        runner=runner,
        make_seat=lambda job, report, runner: kinds[report.seat](job, report, runner),
    )
    if (first := result.seats[0]).unbuilt:
        name = names[first.bot if first.bot != own else int(own == 0)]  # the person's seat repeats the first bot
        raise BadInput(f"{name} cannot be built:\n{first.start_error}")
    person.see_result(list(result.matches[0].places), scores)
