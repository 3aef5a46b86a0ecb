"""Test a bot without an arena: on a position written by hand, or in a whole game in this process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakSet

from crazy8_sdk.asking import asker, choice_in, seeded, take_note
from crazy8_sdk.bot import Bot, overrides
from crazy8_sdk.game.actions import IllegalActionError
from crazy8_sdk.game.events import Event
from crazy8_sdk.game.model import Game, deals_for
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.loading import load_bot
from crazy8_sdk.testing.staging import position

__all__ = ["PlayedGame", "load_bot", "play_game", "position"]

_loaded: WeakSet[type[Bot]] = WeakSet()


@dataclass(frozen=True)
class PlayedGame:
    """A finished game, with no card hidden."""

    places: tuple[int, ...]
    """By seat; 1 is first, and equal results share a place."""
    scores: tuple[int, ...]
    moves: int
    events: tuple[Event, ...] = field(repr=False)
    notes: dict[int, str] = field(repr=False)
    """By the `view.move` of the choice that they were attached to."""
    bots: tuple[Bot, ...] = field(repr=False)
    """The instances that played, by seat."""


def play_game(
    bots: Sequence[type[Bot]],
    rules: Rules | str = "classic",
    seed: int | str = 1,
    deal: int = 0,
    *,
    variant: str | None = None,
) -> PlayedGame:
    """Play one game as the arena would, but with no clock. `bots` are classes, by seat.

    A bot's exception is not caught, and an illegal answer raises `IllegalActionError`. With a tournament's seed and
    deal, and a house rule's name as `variant`, the cards and the bots' random numbers are those of its game.
    """
    game, deals = Game(rules, len(bots), seed, deal, variant=variant), deals_for(rules, len(bots), seed, variant)
    players = tuple(seeded(_ready(bot), deals.bot_seed(deal, seat)) for seat, bot in enumerate(bots))
    askers = [asker(bot) for bot in bots]
    notes: dict[int, str] = {}
    while legal := game.legal:
        choice, bot = 0, players[game.seat]
        if len(legal) > 1:
            view = game.view()
            answer = askers[game.seat](bot, view)
            try:
                choice = choice_in(view, answer)
            except IllegalActionError as error:
                raise IllegalActionError(f"{type(bot).__name__} {error}") from None
            if note := take_note(bot):
                notes[game.move] = note
        game.apply(legal[choice])
    for seat, bot in enumerate(players):
        if overrides(type(bot), "game_over"):
            bot.game_over(game.result(seat))
    return PlayedGame(game.places, game.scores, game.move, game.history, notes, players)


def _ready(bot: type[Bot]) -> type[Bot]:
    if not (isinstance(bot, type) and issubclass(bot, Bot)):
        raise TypeError(f"play_game takes classes that extend Bot, as in [Mine, Mine], not {bot!r}")
    if bot not in _loaded:
        bot.load()
        _loaded.add(bot)
    return bot
