"""A game with a person at the terminal."""

from __future__ import annotations

from collections.abc import Sequence

from crazy8_arena.cli.interactive.person import Person
from crazy8_arena.errors import BadInput
from crazy8_arena.match.job import HeatJob
from crazy8_arena.match.live import LiveGame
from crazy8_arena.match.person import CannotStart, play_with_person
from crazy8_arena.runners.registry import runner_for
from crazy8_sdk.game.table import table_for
from crazy8_sdk.game.view import View
from crazy8_sdk.game.watcher import Watcher


class _Attendant:
    view: View

    def __init__(self, person: Person, seat: int) -> None:
        self._person, self._seat = person, seat
        self._watcher: Watcher | None = None
        self._faults_told = 0

    def follow(self, game: LiveGame) -> None:
        if self._watcher is None:
            self._watcher = Watcher(game.state, self._seat)
            self._person.welcome()
        for fault in game.match.faults[self._faults_told :]:
            self._person.hear_of_fault(fault.seat, fault.kind, fault.detail)
        self._faults_told = len(game.match.faults)
        self.view = self._watcher.view()
        self._person.hear(self.view.new_events, game.state.scores)

    def choose(self, game: LiveGame) -> int:
        return self.view.legal.index(self._person.choose(self.view))


def play_in_terminal(job: HeatJob, names: Sequence[str], own: int) -> None:
    person = Person(job.variant, table_for(job.rules, len(names)), names, own)
    attendant = _Attendant(person, own)
    runner_for(job.runner).check()
    try:
        result = play_with_person(job, own, attendant)
    except CannotStart as failure:
        what = "be built" if failure.unbuilt else "start"
        raise BadInput(f"{names[failure.seat]} cannot {what}:\n{failure.detail}") from None
    person.see_result(list(result.matches[0].places), attendant.view.scores)
