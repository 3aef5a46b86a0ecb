"""One seat of a match, and the fault policy: a bot's fault costs that bot one game."""

from __future__ import annotations

from collections.abc import Sequence
from time import monotonic

from crazy8_arena.match.job import Fault, FaultKind, MatchJob, Note
from crazy8_arena.match.messages import Messages, seed_field
from crazy8_arena.match.process import BotProcess, Broken
from crazy8_arena.runners.base import Runner
from crazy8_arena.runners.log import Log
from crazy8_sdk.bot import MAX_NOTE_LENGTH
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import Table
from crazy8_sdk.v1 import bot_pb2
from crazy8_sdk.wire import describe_table

FREE_RESTARTS = 5
RESTARTS_PER_GAME = 0.02
START_ATTEMPTS = 2
NOTE_BYTES_PER_GAME = 4000
_FULL_DETAILS = 20
_DETAIL_LENGTH = 4000
_PROBLEMS = {bot_pb2.PROBLEM_KIND_ILLEGAL: FaultKind.ILLEGAL, bot_pb2.PROBLEM_KIND_MEMORY: FaultKind.MEMORY}


class LiveGame:
    __slots__ = ("choice", "number", "state")

    def __init__(self, number: int, state: State) -> None:
        self.number = number
        self.state = state
        # A position in `state.legal`. Unless a bot answers, it stays 0: the forced move, or the fallback's.
        self.choice = 0


class Seat:
    watches = False
    """Whether it follows the game move by move, as a person does, so that no forced move may go ahead."""

    def __init__(self, job: MatchJob, table: Table, deals: Deals, seat: int, runner: Runner) -> None:
        self.log = Log()
        self.faults: dict[int, Fault] = {}
        self.notes: list[Note] = []
        self.asked = 0
        self.seconds = 0.0
        self.start_error: str | None = None
        self._job, self._deals, self._seat, self._runner = job, deals, seat, runner
        self._messages = Messages(table, seat)
        self._setup = describe_table(table, seat)
        self._setup.start_ms = round(job.clock.start_s * 1000)
        self._setup.move_ms, self._setup.reserve_ms = job.clock.move_ms, job.clock.reserve_ms
        self._setup.seed = deals.bot_seed(-1 - job.deals.start, seat)
        self._process: BotProcess | None = None
        self._restarts_left = FREE_RESTARTS + int(RESTARTS_PER_GAME * len(job.deals))
        self._forfeit: str | None = None
        self._heard: dict[int, int] = {}  # by game: how many events this process has been sent
        self._results: list[bytes] = []
        self._note_bytes: dict[int, int] = {}

    # The process

    def launch(self) -> None:
        """Apart from `connect`, so that all of a table's bots can load at once."""
        self._heard, self._results = {}, []
        self._process = BotProcess(self._runner, self._job.seats[self._seat], self.log, self._setup)

    def connect(self) -> None:
        # A match without games is a trial start, which wants the first error.
        for attempts_left in reversed(range(START_ATTEMPTS if self._job.deals else 1)):
            assert self._process is not None
            try:
                self._process.greet()
                return
            except Broken as broken:
                if attempts_left:
                    self.launch()
                else:
                    self._process, self._forfeit, self.start_error = None, broken.detail, broken.detail

    def finish(self) -> None:
        if self._process:
            self._process.finish(self._results)

    def stop(self) -> None:
        if self._process:
            self._process.stop()

    def _restart(self, broken: Broken) -> None:
        self._process = None
        self._restarts_left -= 1
        if self._restarts_left < 0:
            self._forfeit = f"forfeited after too many restarts; last, {broken.detail.splitlines()[-1]}"
        else:
            self.launch()
            self.connect()

    # The games

    def choose(self, games: Sequence[LiveGame]) -> None:
        """Set `choice` in those games where this seat has one."""
        faults = self.faults
        games = [game for game in games if len(game.state.legal) > 1 and game.number not in faults]
        self.asked += len(games)
        while games and self._forfeit is None:
            answered, broken = self._ask(games)
            if broken is None:
                return
            games = self._find_culprit(games[answered:], broken)
        for game in games:
            self._charge(game, FaultKind.FORFEIT, self._forfeit or "")

    def game_over(self, game: LiveGame) -> None:
        if self._forfeit is not None:
            self._charge(game, FaultKind.FORFEIT, self._forfeit)
            return
        heard = self._heard.pop(game.number, 0)
        seed = b"" if heard else self._seed(game)
        self._results.append(self._messages.game_over(game.number, game.state, heard, seed))

    def _seed(self, game: LiveGame) -> bytes:
        return seed_field(self._deals.bot_seed(self._job.deals[game.number], self._seat))

    def _ask(self, games: Sequence[LiveGame]) -> tuple[int, Broken | None]:
        """How many of the games were answered; if not all, the bot has been restarted or has forfeited."""
        assert self._process is not None
        heard_in, turn, turns = self._heard, self._messages.turn, []
        for game in games:
            number, state = game.number, game.state
            heard = heard_in.get(number, 0)
            turns.append(turn(number, state, heard, b"" if heard else self._seed(game)))
            heard_in[number] = len(state.log)
        results, self._results = self._results, []
        answered, began = 0, monotonic()
        try:
            for answers in self._process.ask(results, turns):
                self._apply(games[answered : answered + len(answers.choices)], answers)
                answered += len(answers.choices)
        except Broken as broken:
            self._restart(broken)
            return answered, broken
        self.seconds += monotonic() - began
        return answered, None

    def _find_culprit(self, suspects: list[LiveGame], broken: Broken) -> list[LiveGame]:
        """Ask the unanswered turns singly, and charge those that fail; else the first. Returns any not asked."""
        if len(suspects) > 1:
            found = False
            for index, game in enumerate(suspects):
                if self._forfeit is not None:
                    if found:
                        return suspects[index:]
                    break
                _, again = self._ask([game])
                if again:
                    self._charge(game, again.kind, again.detail)
                    found = True
            if found:
                return []
        self._charge(suspects[0], broken.kind, broken.detail)
        return suspects[1:] if self._forfeit is not None else []

    def _apply(self, games: Sequence[LiveGame], answers: bot_pb2.Answers) -> None:
        for problem in answers.problems:
            if problem.answer < len(games):
                self._charge(games[problem.answer], _PROBLEMS.get(problem.kind, FaultKind.ERROR), problem.detail)
        for game, choice in zip(games, answers.choices, strict=True):
            if not 0 <= choice < len(game.state.legal):
                detail = f"the bot chose {choice}, but the legal actions were 0 to {len(game.state.legal) - 1}"
                self._charge(game, FaultKind.ILLEGAL, detail)
            elif game.number not in self.faults:
                game.choice = choice
        for answer, text in {note.answer: note.text for note in answers.notes}.items():
            if answer < len(games):
                self._keep_note(games[answer], text[:MAX_NOTE_LENGTH])

    def _keep_note(self, game: LiveGame, text: str) -> None:
        used = self._note_bytes[game.number] = self._note_bytes.get(game.number, 0) + len(text.encode()) + 16
        if text and used <= NOTE_BYTES_PER_GAME:
            self.notes.append(Note(game.number, self._seat, game.state.moves, text))

    def _charge(self, game: LiveGame, kind: FaultKind, detail: str) -> None:
        """The last line of a detail is its summary, and all that is kept once there have been many."""
        game.choice = 0
        if game.number not in self.faults:
            detail = detail.strip()[-_DETAIL_LENGTH:]
            if len(self.faults) >= _FULL_DETAILS:
                detail = detail.rpartition("\n")[2][:200]
            state = game.state
            self.faults[game.number] = Fault(game.number, self._seat, kind, state.round, state.moves, detail)
