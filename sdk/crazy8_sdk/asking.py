"""How a bot is made for a game and asked for a choice, the same in a match, a test and the debugger."""

from __future__ import annotations

import operator
import random
from collections.abc import Callable
from typing import Any, TypeVar

from crazy8_sdk.bot import BEING_MADE, Bot, overrides
from crazy8_sdk.game.actions import Action, IllegalActionError
from crazy8_sdk.game.view import View

B = TypeVar("B", bound=Bot)


def seeded(bot_class: type[B], seed: int) -> B:
    """An instance for one game."""
    rng = random.Random(seed)
    token = BEING_MADE.set((bot_class, rng))
    try:
        bot = bot_class()
    finally:
        BEING_MADE.reset(token)
    vars(bot).setdefault("rng", rng)
    return bot


def asker(bot_class: type[Bot], under: Callable[..., Any] | None = None) -> Callable[[Bot, View], object]:
    """How to get one answer from bots of this class. `under` calls the bot's own method, as `pdb.runcall` does."""
    if overrides(bot_class, "choose_batch"):
        return lambda bot, view: (under or operator.call)(bot_class.choose_batch, [bot], [view])[0]
    return lambda bot, view: under(bot.choose, view) if under else bot.choose(view)


def choice_in(view: View, answer: object) -> int:
    """Where the answer is in `view.legal`. Raises `IllegalActionError` if it is not there."""
    try:
        return view._legal.index(answer)
    except Exception:  # comparing with an array, say, raises more than ValueError
        hint = "" if isinstance(answer, Action) else ", which is not an Action"
        problem = f"in {view!r}\nchoose returned {answer!a:.200}{hint}; it must return one of view.legal"
        raise IllegalActionError(problem) from None


def take_note(bot: Bot) -> str | None:
    """The note left for the last choice, which is then forgotten."""
    note: str | None = vars(bot).pop("_note", None)
    return note
