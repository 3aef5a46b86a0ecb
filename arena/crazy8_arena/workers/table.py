"""A worker that referees one game for a person elsewhere. Until the game is over, it sends only what their seat sees.

It sends the moves in instalments: the deal, each move of the person's, and all the bots' moves up to the person's next
turn. Those come together, since the time that each took would show which were forced. After an instalment the bots
are paused until the arena answers: with the person's choice if it is their turn, and else once the bots may think.
"""

from __future__ import annotations

import contextlib
import queue
import sys
import threading
import traceback
from typing import Any

from crazy8_arena import system
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.idle import IdleBots
from crazy8_arena.match.live import LiveGame
from crazy8_arena.match.moments import Instalment, Moment
from crazy8_arena.match.person import CannotStart, play_with_person
from crazy8_arena.workers.worker import listen
from crazy8_sdk.game import log
from crazy8_sdk.game.visibility import as_seen_by, position_seen_by


class _Attendant:
    def __init__(self, seat: int, arena: system.WorkerConnection, answers: queue.SimpleQueue[Any]) -> None:
        self._seat, self._arena, self._answers = seat, arena, answers
        self._untold: list[Moment] = []
        self._mover: int | None = None
        self._read = self._choice = 0

    def follow(self, game: LiveGame) -> None:
        state, seat, mover = game.state, self._seat, self._mover
        events = tuple(as_seen_by(log.decode(entry, state.table.deck), seat) for entry in state.log[self._read :])
        fault = next((fault.kind for fault in game.match.faults if fault.move == state.moves - 1), None)
        self._untold.append(Moment(mover, events, state.seat, position_seen_by(state, seat), fault))
        self._read, self._mover = len(state.log), state.seat
        if not state.legal:
            game.match.close(game)
            self._tell(Instalment(self._untold, game.match.result()))
        elif mover is None or seat in (mover, state.seat):
            self._tell(Instalment(self._untold))

    def choose(self, game: LiveGame) -> int:
        return self._choice

    def _tell(self, instalment: Instalment) -> None:
        """The last instalment is never answered: the arena ends this process, and with it the bots."""
        IdleBots.of_this_thread().pause()
        self._arena.send(instalment)
        self._untold, self._choice = [], self._answers.get()


def main() -> None:
    arena = system.worker_connection(sys.argv[1])
    answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(arena, answers), daemon=True).start()
    job, seat = answers.get()
    with contextlib.suppress(BrokenPipeError, ConnectionResetError):
        try:
            arena.send(play_with_person(job, seat, _Attendant(seat, arena, answers)))  # only if a bot overran
        except CannotStart as failure:
            arena.send(failure)
        except (ArenaFailure, OSError) as failure:
            arena.send(str(failure))
        except Exception:
            arena.send(f"a worker failed:\n{traceback.format_exc()}")


if __name__ == "__main__":
    main()
