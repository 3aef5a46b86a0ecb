"""The bot whose choices a reviewed bot's are set against."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator

from crazy8_arena.errors import BadInput
from crazy8_sdk.asking import asker, choice_in, seeded
from crazy8_sdk.bot import Bot
from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.view import View
from crazy8_sdk.loading import explain_error


class Reference:
    def __init__(self, name: str, bot_class: type[Bot]) -> None:
        self.name, self._class, self._ask = name, bot_class, asker(bot_class)

    def sit(self, game: str, seed: int) -> Callable[[View], Action]:
        """An instance for one seat of a game. It must be given each of that seat's views, as a match would."""
        with blaming(self.name, f"failed to start {game}"):
            bot = seeded(self._class, seed)

        def choose(view: View) -> Action:
            with blaming(self.name, f"failed at move {view.move} of {game}"):
                return view.legal[choice_in(view, self._ask(bot, view))]

        return choose


@contextlib.contextmanager
def blaming(name: str, what: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise BadInput(f"the reference, {name}, {what}:\n{explain_error(error)}") from None
