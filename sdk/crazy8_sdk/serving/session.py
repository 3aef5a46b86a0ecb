"""One match from the bot's side: turns in, answers out, and one `Bot` for each game."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator, Sequence
from time import monotonic

from crazy8_sdk.asking import asker, choice_in, seeded, take_note
from crazy8_sdk.bot import Bot, overrides
from crazy8_sdk.game.actions import IllegalActionError
from crazy8_sdk.game.events import Event
from crazy8_sdk.game.table import table_for
from crazy8_sdk.game.view import Result, View, Viewpoint
from crazy8_sdk.loading import explain_error
from crazy8_sdk.v1 import bot_pb2
from crazy8_sdk.wire import read_event, read_rules

_SEND_EVERY = 0.05
_SLOW = 0.001


class _OpenGame:
    """A game's bot and history. Most bots never read the history, so it is decoded only on demand."""

    __slots__ = ("_events", "_marks", "_viewpoint", "bot", "heard", "seed")

    def __init__(self, viewpoint: Viewpoint, seed: int) -> None:
        self.seed = seed
        self.bot: Bot | None = None
        # Serialised, because holding a parsed turn would keep its whole batch in memory.
        self.heard: list[bytes] = []
        self._viewpoint = viewpoint
        self._events: list[Event] = []
        self._marks = [0]

    def through(self, instalment: int) -> tuple[Event, ...]:
        deck, seat = self._viewpoint.table.deck, self._viewpoint.seat
        for data in self.heard[len(self._marks) - 1 : instalment]:
            messages = bot_pb2.Turn.FromString(data).events
            self._events += filter(None, [read_event(message, deck, seat) for message in messages])
            self._marks.append(len(self._events))
        return tuple(self._events[: self._marks[instalment]])


class Session:
    def __init__(self, bot_class: type[Bot], setup: bot_pb2.Setup) -> None:
        self._bot_class = bot_class
        self._ask = asker(bot_class)
        self._in_batches = overrides(bot_class, "choose_batch")
        self._wants_results = overrides(bot_class, "game_over")
        table = table_for(read_rules(setup.rules), setup.players)
        self._viewpoint = Viewpoint(table, setup.seat, lambda: max(0.0, self._deadline - monotonic()))
        self._games: dict[int, _OpenGame] = {}
        self._move_time, self._reserve = setup.move_ms / 1000, setup.reserve_ms / 1000
        self._interval = min(_SEND_EVERY, self._reserve / 4)
        # One call to `choose_batch` regains no time until it returns, so it must fit the reserve.
        self._safe_size = self._always_safe = max(1, setup.reserve_ms // max(1, setup.move_ms) // 2)
        self._deadline = self._send_at = 0.0
        self._answers = bot_pb2.Answers()
        self._choices: list[int] = []
        _seed_globals(setup.seed)

    def answer(self, batch: bot_pb2.Batch) -> Iterator[bot_pb2.Answers]:
        now = monotonic()
        self._deadline, self._send_at = now + batch.time_left_ms / 1000, now + self._interval
        for result in batch.results:
            self._finish(result)
            if self._wants_results and monotonic() >= self._send_at:
                yield self._take_answers()
        if self._in_batches:
            start = 0
            while turns := batch.turns[start : start + min(self._safe_size, max(1, self._bot_class.batch_size))]:
                start, began = start + len(turns), monotonic()
                self._choose_together(turns)
                self._resize(len(turns), monotonic() - began)
                if monotonic() >= self._send_at:
                    yield self._take_answers()
        else:
            began = monotonic()
            for turn in batch.turns:
                game, view = self._hear(turn)
                self._choose(game, view)
                if (now := monotonic()) - began >= _SLOW:
                    self._answers.slow_micros.append(min(round((now - began) * 1e6), 2**32 - 1))
                if now >= self._send_at:
                    yield self._take_answers()
                    now = monotonic()
                began = now
        if self._choices or self._answers.results_read:
            yield self._take_answers()

    def _resize(self, size: int, seconds: float) -> None:
        """In whole doublings, so that a quick bot gets the same batches on every run."""
        if seconds > self._reserve / 2:
            self._safe_size = max(self._always_safe, size // 2)
        elif seconds < self._reserve / 4 and size == self._safe_size:
            self._safe_size *= 2

    def is_low_on_time(self) -> bool:
        return self._deadline - monotonic() < self._reserve / 2

    def _take_answers(self) -> bot_pb2.Answers:
        answers, self._answers = self._answers, bot_pb2.Answers()
        answers.choices.extend(self._choices)
        self._choices = []
        now, regained = monotonic(), (len(answers.choices) + answers.results_read) * self._move_time
        self._deadline = min(self._deadline + regained, now + self._reserve)
        self._send_at = now + self._interval
        return answers

    def _hear(self, turn: bot_pb2.Turn) -> tuple[_OpenGame, View]:
        game = self._games.get(turn.game)
        if game is None:
            game = self._games[turn.game] = _OpenGame(self._viewpoint, turn.seed)
        game.heard.append(turn.SerializeToString())
        return game, View(self._viewpoint, turn, game, len(game.heard))

    def _bot(self, game: _OpenGame) -> Bot:
        if game.bot is None:
            game.bot = seeded(self._bot_class, game.seed)
        return game.bot

    def _choose(self, game: _OpenGame, view: View) -> None:
        try:
            bot = self._bot(game) if game.bot is None else game.bot  # spares most turns a call
            action = self._ask(bot, view)
        except SystemExit:
            raise
        except BaseException as error:
            out_of_memory = isinstance(error, MemoryError)
            kind = bot_pb2.PROBLEM_KIND_MEMORY if out_of_memory else bot_pb2.PROBLEM_KIND_ERROR
            self._give_up(kind, explain_error(error))
        else:
            self._accept(bot, view, action)

    def _choose_together(self, turns: Sequence[bot_pb2.Turn]) -> None:
        heard = [self._hear(turn) for turn in turns]
        try:
            bots, views = [self._bot(game) for game, _ in heard], [view for _, view in heard]
            chosen = list(zip(bots, views, self._bot_class.choose_batch(bots, views), strict=True))
        except Exception:
            # Only the games that fail on their own are charged.
            for game, view in heard:
                self._choose(game, view)
        else:
            for bot, view, action in chosen:
                self._accept(bot, view, action)

    def _accept(self, bot: Bot, view: View, action: object) -> None:
        if bot._note is not None:
            text = str(take_note(bot)).encode(errors="replace").decode()
            self._answers.notes.add(answer=len(self._choices), text=text)
        try:
            self._choices.append(choice_in(view, action))
        except IllegalActionError as error:
            self._give_up(bot_pb2.PROBLEM_KIND_ILLEGAL, str(error))

    def _give_up(self, kind: bot_pb2.ProblemKind.ValueType, detail: str) -> None:
        self._answers.problems.add(answer=len(self._choices), kind=kind, detail=detail[-4000:])
        self._choices.append(-1)

    def _finish(self, result: bot_pb2.GameOver) -> None:
        game = self._games.pop(result.game, None)
        if not self._wants_results:
            return
        game = game or _OpenGame(self._viewpoint, result.seed)
        game.heard.append(bot_pb2.Turn(events=result.events).SerializeToString())
        history = game.through(len(game.heard))
        try:
            self._bot(game).game_over(Result(self._viewpoint.seat, tuple(result.places), tuple(result.scores), history))
        except BaseException as error:  # even an exit, which would be charged to some other game
            print(f"game_over failed:\n{explain_error(error)}", file=sys.stderr)
        self._answers.results_read += 1


def _seed_globals(seed: int) -> None:
    """So that a bot which forgets `self.rng` still repeats its tournaments."""
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
