"""Pausing the bots that owe nothing, so that their threads cannot take the core from one whose clock is running.

A pause wakes each of a bot's threads twice, which costs more than a small batch does. So the idle are paused only once
the bot on the clock has taken a moment, and that moment is all that they can cost it.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from time import monotonic
from typing import TypeVar

from crazy8_arena.runners.base import RunningBot

T = TypeVar("T")

_LONGEST_MOMENT = 0.02
_SHARE_OF_A_MOVE = 0.1
_of_thread = threading.local()


class IdleBots:
    def __init__(self) -> None:
        self._running: set[RunningBot] = set()
        self._paused: set[RunningBot] = set()

    @staticmethod
    def of_this_thread() -> IdleBots:
        """A thread plays one heat at a time, and asks one bot at a time."""
        idle: IdleBots = vars(_of_thread).setdefault("idle", IdleBots())
        return idle

    def add(self, bot: RunningBot) -> None:
        self._running.add(bot)

    def wake(self, bot: RunningBot) -> None:
        if bot in self._paused:
            bot.resume()
        self.forget(bot)

    def forget(self, bot: RunningBot) -> None:
        self._running.discard(bot)
        self._paused.discard(bot)

    def pause(self) -> None:
        while self._running:
            self._paused.add(bot := self._running.pop())
            bot.pause()

    def pausing(self, poll: Callable[[float], T | None], move_seconds: float) -> Callable[[float], T | None]:
        """`poll`, made to pause the idle bots once a moment has passed from now."""
        due = monotonic() + min(_LONGEST_MOMENT, _SHARE_OF_A_MOVE * move_seconds)

        def poll_and_pause(timeout: float) -> T | None:
            if self._running and (left := due - monotonic()) > 0:
                return poll(min(timeout, left))
            self.pause()
            return poll(timeout)

        return poll_and_pause
