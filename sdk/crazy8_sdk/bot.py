"""The class that a bot extends."""

from __future__ import annotations

import random
from collections.abc import Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, ClassVar, Self

from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.view import Result, View

MAX_NOTE_LENGTH = 200


BEING_MADE: ContextVar[tuple[type, random.Random] | None] = ContextVar("being_made", default=None)
"""While a game's bot is being made: its class, and the generator that it is to have."""


def _first_rng(bot: Bot) -> random.Random:
    made = BEING_MADE.get()
    return made[1] if made and isinstance(bot, made[0]) else random.Random(0)


class _MissingRng:
    """Supplies `rng` where another base went around `Bot.__new__` or, as pydantic does, replaced the attributes."""

    def __get__(self, bot: Bot | None, owner: type) -> object:
        if bot is None:
            raise AttributeError("rng belongs to one game's bot, so read it from an instance")
        return vars(bot).setdefault("rng", _first_rng(bot))


class Bot:
    """A player. Each game gets a new instance, so attributes remember things within one game.

    `choose` is the only required method. It is not called when there is just one legal action.
    """

    if TYPE_CHECKING:  # pydantic would take the annotation for a field
        rng: random.Random
        """Seeded for this game and seat, and ready when `__init__` runs. In a bot made by hand, seeded with 0."""
    else:
        rng = _MissingRng()

    batch_size: ClassVar[int] = 64
    """The most views that `choose_batch` is given at once. It gets fewer while its calls are slow."""

    _note: str | None = None

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        bot = super().__new__(cls)
        object.__setattr__(bot, "rng", _first_rng(bot))  # the class may be frozen
        return bot

    def choose(self, view: View) -> Action:
        """Return one of `view.legal`."""
        if overrides(type(self), "choose_batch"):
            return self.choose_batch([self], [view])[0]
        if not hasattr(super(), "choose"):
            raise NotImplementedError(f"{type(self).__name__} needs a method choose(self, view)")
        return super().choose(view)  # type: ignore[misc, no-any-return]  # of a mixin that is listed after Bot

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
        vars(self)["_note"] = str(text)[:MAX_NOTE_LENGTH]  # the class may be frozen


def overrides(bot_class: type[Bot], method: str) -> bool:
    return next(base for base in bot_class.__mro__ if method in vars(base)) is not Bot
