"""One person's game against bots: its worker, and what the person has been told."""

from __future__ import annotations

import contextlib
import json
import logging
import secrets
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from crazy8_arena.errors import ArenaFailure, BadInput, NotAllowed
from crazy8_arena.match.job import HeatJob, HeatResult
from crazy8_arena.match.moments import Instalment
from crazy8_arena.match.person import CannotStart
from crazy8_arena.records.write import Game, Writer
from crazy8_arena.service.people.access import Caller
from crazy8_arena.text import counted
from crazy8_arena.tournament.plan import Entrant
from crazy8_arena.workers.pool import Worker

_log = logging.getLogger(__name__)
_ECHO_SECONDS = 5
_GLANCE_SECONDS = 0.2


class OutOfTurn(BadInput):
    """A move for a position that the game is not in."""


class _Closed(Exception):
    pass


@dataclass(frozen=True)
class House:
    """What all tables share. A table's bots run only while it holds one of the permits."""

    starting: threading.Semaphore
    thinking: threading.Semaphore
    idle_seconds: float


class Player(NamedTuple):
    caller: Caller
    browser: str = ""
    """A secret that tells one visitor from another."""

    @property
    def key(self) -> str:
        return f"user {self.caller.user}" if self.caller.user else f"visitor {self.browser}"


class News(NamedTuple):
    instalments: Sequence[Instalment]
    closed: str | None
    """Why the game will not go on, if it was cut short."""


class Table:
    def __init__(
        self, player: Player, seat: int, refs: Sequence[str], seated: Sequence[Entrant], job: HeatJob, house: House
    ) -> None:
        """`refs` are the opponents as they were asked for. `seated` has the person too, and names that differ."""
        self.id = secrets.token_hex(8)
        self.player, self.caller = player.key, player.caller
        self.seat, self.refs, self.seated = seat, refs, seated
        self.names = [entrant.name for entrant in seated]
        self.variant, self.rules = job.variant, job.rules
        self._job, self._house = job, house
        self._changed = threading.Condition()
        self._told: list[Instalment] = []
        self._choice: int | None = None
        self._closed: str | None = None
        self._worker: Worker | None = None
        self._thread: threading.Thread | None = None

    @property
    def is_open(self) -> bool:
        return self._closed is None and not self.is_over

    @property
    def is_over(self) -> bool:
        return bool(self._told and self._told[-1].result)

    def start(self, cleanup: contextlib.ExitStack) -> None:
        """`cleanup` is closed once the worker has gone."""
        self._thread = threading.Thread(target=self._run, args=(cleanup,), name="table", daemon=True)
        self._thread.start()

    def news(self, after: int = 0) -> News:
        """All but the first `after` instalments."""
        with self._changed:
            return News(self._told[after:], self._closed)

    def move(self, after: int, choice: int) -> News:
        """The person, having been told `after` instalments, picks a legal action. Returns just that move."""
        with self._changed:
            legal = self._told[-1].moments[-1].position.legal if self._told else ()
            if not (self.is_open and legal) or after != len(self._told) or self._choice is not None:
                raise OutOfTurn("the game has moved on, so that move was not made")
            if not 0 <= choice < len(legal):
                raise BadInput(f"the choices are 0 to {len(legal) - 1}, not {choice}")
            self._choice = choice
            self._changed.notify_all()
            self._changed.wait_for(lambda: len(self._told) > after or self._closed, _ECHO_SECONDS)
            return News(self._told[after : after + 1], self._closed)

    def close(self, why: str) -> None:
        with self._changed:
            if self.is_open:
                self._closed = why
            if self._worker:
                self._worker.process.kill()
            self._changed.notify_all()

    def join(self) -> None:
        if self._thread:
            self._thread.join()

    def record(self, reader: Caller) -> dict[str, Any]:
        """As `Games.game` gives a stored one."""
        result = self._told[-1].result if self._told else None
        if result is None:
            raise NotAllowed("the replay opens when the game has been played to its end")
        played = Game(0, 0, list(result.places), result.moves[0], result.faults, result.records[0])
        lines = Writer(self.id, {}).lines(self.variant, self.rules.to_dict(), self.seated, [played])
        game: dict[str, Any] = json.loads(next(lines))
        for shown, fault in zip(game["faults"], result.faults, strict=True):
            if self._may_read(reader, fault.seat):
                shown["detail"] = fault.detail
        game["notes"] = [note._asdict() for note in result.notes if self._may_read(reader, note.seat)]
        return game

    def _may_read(self, reader: Caller, seat: int) -> bool:
        return reader.may_read_secrets_of(self.seated[seat].owner)

    def _run(self, cleanup: contextlib.ExitStack) -> None:
        with cleanup:
            try:
                self._play(cleanup)
            except _Closed:
                pass
            except Exception as failure:
                if self.is_open:
                    # Only to the log: it may quote the host's paths, or a bot.
                    _log.error("a table failed: %s", failure, exc_info=not isinstance(failure, ArenaFailure))
                    self.close("the arena could not go on with this game; its log says why")

    def _play(self, cleanup: contextlib.ExitStack) -> None:
        with self._holding(self._house.starting):
            with self._changed:
                self._require_open()
                worker = self._worker = Worker("crazy8_arena.workers.table")
            cleanup.callback(worker.end)
            self._publish(worker.ask((self._job, self.seat)))
        while self.is_open:
            if self._told[-1].moments[-1].position.legal:
                self._publish(worker.ask(self._await_choice()))
            else:
                with self._holding(self._house.thinking):
                    self._publish(worker.ask(None))

    def _publish(self, message: object) -> None:
        with self._changed:
            self._require_open()
            match message:
                case Instalment():
                    self._told.append(message)
                    self._choice = None
                    self._changed.notify_all()
                case CannotStart(seat=seat, detail=detail):  # no card has been dealt
                    why = f":\n{detail}" if self._may_read(self.caller, seat) else ""
                    self.close(f"{self.names[seat]} cannot start{why}")
                case HeatResult(_, seats):
                    slow = next(self.names[report.seat] for report in seats if report.overran)
                    self.close(f"{slow} has used all the thinking time that one game may take")
                case _:
                    raise ArenaFailure(str(message))

    def _await_choice(self) -> int:
        idle = self._house.idle_seconds
        with self._changed:
            if not self._changed.wait_for(lambda: self._choice is not None or self._closed, idle):
                self.close(f"the table was closed after {counted(round(idle / 60), 'minute')} without a move")
            self._require_open()
            assert self._choice is not None
            return self._choice

    @contextlib.contextmanager
    def _holding(self, permits: threading.Semaphore) -> Iterator[None]:
        while not permits.acquire(timeout=_GLANCE_SECONDS):
            self._require_open()
        try:
            yield
        finally:
            permits.release()

    def _require_open(self) -> None:
        if not self.is_open:
            raise _Closed
