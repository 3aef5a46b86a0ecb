"""The ladder as the arena sees it: a thread that tends its rounds, pausing, and the queue."""

from __future__ import annotations

import logging
import threading
from functools import cached_property

from crazy8_arena.errors import ArenaProblem, NotFound
from crazy8_arena.service.isolation import Runners
from crazy8_arena.service.ladder.rounds import REST_AFTER_FAILURE, Queue, Rounds
from crazy8_arena.service.ladder.timekeeping import Timekeeping
from crazy8_arena.service.people.access import Caller
from crazy8_arena.service.results.scopes import NO_LADDER
from crazy8_arena.service.tournaments.director import Director
from crazy8_arena.store.store import Store
from crazy8_arena.tournament.config import LadderConfig

_LOOK_EVERY = 2.0
_log = logging.getLogger(__name__)


class Ladder:
    """It can be paused on any arena that has one, but plays only with a `config`."""

    def __init__(
        self, store: Store, runners: Runners, director: Director, timekeeping: Timekeeping, config: LadderConfig | None
    ) -> None:
        self._store, self._runners, self._director = store, runners, director
        self._timekeeping, self._config = timekeeping, config
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        if self._config:
            with self._lock:
                self._rounds.take_up_unfinished()
            self._thread = threading.Thread(target=self._keep_playing, daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._director.notify()
            self._thread.join()

    def set_paused(self, caller: Caller, paused: bool) -> None:
        caller.require_admin("pause the ladder" if paused else "resume the ladder")
        if self._store.ladder.record() is None:
            raise NotFound(NO_LADDER)
        with self._lock:
            self._store.ladder.paused = paused
            if paused:
                self._director.interrupt_ladder()
        self._director.notify()

    @property
    def state(self) -> str:
        if self._store.ladder.record() is None:
            return "none"
        return "paused" if self._store.ladder.paused else "playing" if self._config else "stopped"

    def queue(self) -> Queue:
        """Empty unless this arena serves the ladder."""
        with self._lock:
            return self._rounds.queue() if self._config else Queue([], [])

    @cached_property
    def _rounds(self) -> Rounds:
        assert self._config is not None
        return Rounds(self._store, self._runners, self._director, self._timekeeping, self._config)

    def _keep_playing(self) -> None:
        seen = 0
        while not self._stopping.is_set():
            try:
                with self._lock:
                    self._rounds.tend()
            except Exception as error:
                _log.error("the ladder is held up: %s", error, exc_info=not isinstance(error, ArenaProblem))
                self._stopping.wait(REST_AFTER_FAILURE)
            else:
                seen = self._director.wait_for_change(seen, timeout=_LOOK_EVERY)
