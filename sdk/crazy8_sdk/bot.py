"""The class that a bot extends."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import ClassVar, Self

from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.view import Result, View

MAX_NOTE_LENGTH = 200


class Bot:
    """A player. Each game gets a new instance, so attributes remember things within one game.

    `choose` is the only required method. It is not called when there is just one legal action.
    """

    rng: random.Random
    """Seeded for this game and seat, and ready before `__init__` runs."""

    batch_size: ClassVar[int] = 64
    """The most views that `choose_batch` is given at once. It gets fewer while its calls are slow."""

    _note: str | None = None

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        # For a bot made by hand, as in a unit test; `seeded` goes around this.
        bot = super().__new__(cls)
        bot.rng = random.Random(0)
        return bot

    def choose(self, view: View) -> Action:
        """Return one of `view.legal`."""
        if not overrides(type(self), "choose_batch"):
            raise NotImplementedError(f"{type(self).__name__} needs a method choose(self, view)")
        return self.choose_batch([self], [view])[0]

    @classmethod
    def choose_batch(cls, bots: Sequence[Self], views: Sequence[View]) -> Sequence[Action]:
        """Choose in several games at once, as a neural network prefers. `bots[i]` plays `views[i]`."""
        return [bot.choose(view) for bot, view in zip(bots, views, strict=True)]

    @classmethod
    def load(cls) -> None:
        """Called once per process before any game, on the start-up clock: load a model here."""

    def game_over(self, result: Result) -> None:
        """Called when this instance's game has ended."""

    def note(self, text: object) -> None:
        """Attach up to 200 characters to the choice being made. You see them in replays."""
        self._note = str(text)[:MAX_NOTE_LENGTH]


def overrides(bot_class: type[Bot], method: str) -> bool:
    return next(base for base in bot_class.__mro__ if method in vars(base)) is not Bot
