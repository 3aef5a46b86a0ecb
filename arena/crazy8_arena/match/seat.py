"""One bot in one seat of a heat, and the fault policy: a bot's fault costs that bot one game."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from statistics import linear_regression
from time import monotonic

from crazy8_arena.match.clock import Account
from crazy8_arena.match.grpc.encoding import GrpcEncoding
from crazy8_arena.match.job import Fault, FaultKind, HeatJob, Note, SeatReport
from crazy8_arena.match.lines.encoding import LinesEncoding
from crazy8_arena.match.live import LiveGame, LiveMatch
from crazy8_arena.match.messages import Messages
from crazy8_arena.match.process import BotProcess, Broken
from crazy8_arena.runners.base import Runner
from crazy8_arena.runners.log import Log
from crazy8_sdk.bot import MAX_NOTE_LENGTH
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import table_for
from crazy8_sdk.v1 import bot_pb2
from crazy8_sdk.wire import describe_table

RESTARTS_PER_MATCH = 5
RESTARTS_PER_GAME = 0.02
START_ATTEMPTS = 2
NOTE_BYTES_PER_GAME = 4000
_LONGEST_CALL = 0.003
_MOST_REMARKS = 50_000  # far more than a batch has turns; a message could hold millions of empty ones
_LONGEST_GREETING = 1 << 16  # ample for as many parameters as a bot may have
_FULL_DETAILS = 20
_DETAIL_LENGTH = 4000
_PROBLEMS = {bot_pb2.PROBLEM_KIND_ILLEGAL: FaultKind.ILLEGAL, bot_pb2.PROBLEM_KIND_MEMORY: FaultKind.MEMORY}


class Overrun(Exception):
    """A process has used up its allowance. That is no fault: the bot may be within its clock."""


class Crowded(Exception):
    """A process ran out of memory with more games than one match would have given it. That is not its fault."""

    def __init__(self, shares: Mapping[LiveMatch, int]) -> None:
        self.shares = shares
        """How many games each of its matches may have in play from now on."""


class Seat:
    watches = False
    """Whether it follows the game move by move, as a person does, so that no forced move may go ahead."""

    def __init__(self, job: HeatJob, report: SeatReport, runner: Runner) -> None:
        self.report = report
        self.queue: list[LiveGame] = []
        """The games that wait for it."""
        first = job.sittings[report.matches[0]]
        table = table_for(job.rules, len(first.seating))
        self._package, self._seat, self._runner = job.bots[report.bot], report.seat, runner
        self._deals = Deals(job.seed, job.variant, table.players, job.shuffle)
        self._log = Log()
        encoding = LinesEncoding if self._package.speaks_lines else GrpcEncoding
        self._messages = Messages(table, report.seat, encoding(table, report.seat))
        self._setup = describe_table(table, report.seat)
        self._setup.start_ms = round(job.clock.start_s * 1000)
        self._setup.move_ms, self._setup.reserve_ms = job.clock.move_ms, job.clock.reserve_ms
        self._setup.seed = self._deals.bot_seed(-1 - first.deals.start, report.seat)
        self._setup.params.update({**self._package.values, **job.params.get(report.bot, {})})
        self._process: BotProcess | None = None
        self._matches: list[LiveMatch] = []
        self._games = self._restarts = 0
        self._calls: list[tuple[int, float]] = []  # the turns and seconds of each
        self._forfeit: str | None = None
        self._heard: dict[LiveGame, int] = {}  # how many events this process has been sent
        self._results: list[bytes] = []
        self._note_bytes: dict[LiveGame, int] = {}
        self._allowance = job.allowances.get((report.seat, report.bot), math.inf)
        self._account = Account()
        self._overruns_at = math.inf  # by that account, which leaves out the time that the host lost
        self._lost = 0.0  # the seconds of calls that failed, and of the restarts after them

    def join(self, match: LiveMatch) -> None:
        """A match is joined in order of seat."""
        match.queues.append(self.queue)
        match.first_numbers.append(self._games)
        self._games += len(match.deals)
        self._matches.append(match)

    # The process

    def launch(self) -> None:
        """Apart from `connect`, so that several bots can load at once."""
        self._heard, self._results = {}, []
        began = monotonic()
        self._process = BotProcess(
            self._runner, self._package, self._log, self._setup, self.report.timing, self._account
        )
        self.report.start_seconds = monotonic() - began

    def connect(self) -> None:
        # A match without games is a trial start, which wants the first error.
        for attempts_left in reversed(range(START_ATTEMPTS if self._games else 1)):
            assert self._process is not None
            try:
                began = monotonic()
                greeting = self._process.greet()
                self.report.start_seconds += monotonic() - began
                if greeting.ByteSize() <= _LONGEST_GREETING:
                    self.report.greeting = greeting.SerializeToString()
                return
            except Broken as broken:
                if attempts_left:
                    self.launch()
                else:
                    self._process, self._forfeit, self.report.start_error = None, broken.detail, broken.detail

    def finish(self) -> None:
        self.report.seconds = self._lost + sum(seconds for _, seconds in self._calls)
        self.report.call_seconds = min(self.report.seconds, len(self._calls) * _cost_of_a_call(self._calls))
        if self._process:
            self.report.memory = self._process.memory()
            self._process.finish(self._results)

    def stop(self) -> None:
        if self._process:
            self._process.stop()
        self.report.log = self._log.text()

    def _restart(self, broken: Broken) -> None:
        self._process = None
        self._restarts += 1
        if self._restarts > RESTARTS_PER_MATCH * len(self._matches) + RESTARTS_PER_GAME * self._games:
            self._forfeit = f"forfeited after too many restarts; last, {broken.detail.splitlines()[-1]}"
        else:
            self.launch()
            self.connect()

    # The games

    def choose(self, games: Sequence[LiveGame]) -> None:
        """Set `choice` in those games where this seat has one. Raises `Overrun` or `Crowded`."""
        seat, began = self._seat, monotonic()
        games = [game for game in games if len(game.state.legal) > 1 and seat not in game.faulted]
        self._overruns_at = self._account.seconds + self._allowance
        self._count(games, 1)
        try:
            self._choose(games)
        except Crowded:
            self._count(games, -1)  # they will be asked again
            raise
        finally:
            self._allowance = self._overruns_at - self._account.seconds
            self.report.held += monotonic() - began

    def _count(self, games: Sequence[LiveGame], times: int) -> None:
        self.report.asked += times * len(games)
        for game in games:
            game.match.asked += times

    def _choose(self, games: list[LiveGame]) -> None:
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
        heard = self._heard.pop(game, 0)
        self._note_bytes.pop(game, None)
        number, seed = game.match.first_numbers[self._seat] + game.number, None if heard else self._seed(game)
        self._results.append(self._messages.game_over(number, game.state, heard, seed))

    def _seed(self, game: LiveGame) -> int:
        return self._deals.bot_seed(game.match.deals[game.number], self._seat)

    def _ask(self, games: Sequence[LiveGame]) -> tuple[int, Broken | None]:
        """How many of the games were answered; if not all, the bot has been restarted or has forfeited."""
        assert self._process is not None
        seat, heard_in, turn, turns = self._seat, self._heard, self._messages.turn, []
        for game in games:
            state, heard = game.state, heard_in.get(game, 0)
            number = game.match.first_numbers[seat] + game.number
            turns.append(turn(number, state, heard, None if heard else self._seed(game)))
            heard_in[game] = len(state.log)
        results, self._results = self._results, []
        answered, began = 0, monotonic()
        try:
            for answers in self._process.ask(results, turns):
                self._apply(games[answered : answered + len(answers.choices)], answers)
                answered += len(answers.choices)
                self._check_allowance(len(games) - answered)
        except Broken as broken:
            self._check_allowance(len(games) - answered)
            self._restart(broken)
            self._lost += monotonic() - began
            if broken.kind is FaultKind.MEMORY and self._forfeit is None:
                self._check_crowding()
            return answered, broken
        self._calls.append((len(turns), monotonic() - began))
        return answered, None

    def _check_crowding(self) -> None:
        shares = {match: max(1, len(match.deals) // len(self._matches)) for match in self._matches}
        if any(match.in_play > share for match, share in shares.items()):
            raise Crowded(shares)

    def _check_allowance(self, unanswered: int) -> None:
        if self._account.seconds > self._overruns_at:
            self.report.overran = True
            self.report.asked -= unanswered
            raise Overrun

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
        for problem in answers.problems[:_MOST_REMARKS]:
            if problem.answer < len(games):
                self._charge(games[problem.answer], _PROBLEMS.get(problem.kind, FaultKind.ERROR), problem.detail)
        for game, choice in zip(games, answers.choices, strict=True):
            if not 0 <= choice < len(game.state.legal):
                detail = f"the bot chose {choice}, but the legal actions were 0 to {len(game.state.legal) - 1}"
                self._charge(game, FaultKind.ILLEGAL, detail)
            elif self._seat not in game.faulted:
                game.choice = choice
        for answer, text in {note.answer: note.text for note in answers.notes[:_MOST_REMARKS]}.items():
            if answer < len(games):
                self._keep_note(games[answer], text[:MAX_NOTE_LENGTH])

    def _keep_note(self, game: LiveGame, text: str) -> None:
        used = self._note_bytes[game] = self._note_bytes.get(game, 0) + len(text.encode()) + 16
        if text and used <= NOTE_BYTES_PER_GAME:
            game.match.notes.append(Note(game.number, self._seat, game.state.moves, text))

    def _charge(self, game: LiveGame, kind: FaultKind, detail: str) -> None:
        """The last line of a detail is its summary, and all that is kept once there have been many."""
        game.choice = 0
        if self._seat not in game.faulted:
            detail = detail.strip()[-_DETAIL_LENGTH:]
            if self.report.faults >= _FULL_DETAILS:
                detail = detail.rpartition("\n")[2][:200]
            game.faulted += (self._seat,)
            self.report.faults += 1
            game.match.faults.append(Fault(game.number, self._seat, kind, game.state.round, game.state.moves, detail))


def _cost_of_a_call(calls: Sequence[tuple[int, float]]) -> float:
    """What a call takes however few its turns. No more than `_LONGEST_CALL`: the rest is a slow bot's noise."""
    if len({turns for turns, _ in calls}) < 2:
        return 0
    fitted = linear_regression([turns for turns, _ in calls], [seconds for _, seconds in calls])
    return min(max(0, fitted.intercept), _LONGEST_CALL)
