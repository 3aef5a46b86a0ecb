"""Test a bot without an arena: on a position written by hand, or in a whole game in this process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakSet

from crazy8_sdk.bot import Bot, overrides, seeded, take_note
from crazy8_sdk.game.actions import IllegalActionError
from crazy8_sdk.game.events import Event
from crazy8_sdk.game.model import Game, deals_for
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.staging import position
from crazy8_sdk.game.view import View
from crazy8_sdk.loading import explain_illegal, load_bot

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
    *,
    deal: int = 0,
) -> PlayedGame:
    """Play one game as the arena would, but with no clock. `bots` are classes, by seat.

    A bot's exception is not caught, and an illegal answer raises `IllegalActionError`. With a preset's name and a
    tournament's seed and deal, the cards and the bots' random numbers are those of that tournament's game.
    """
    game, deals = Game(rules, len(bots), seed, deal=deal), deals_for(rules, len(bots), seed)
    players = tuple(seeded(_ready(bot), deals.bot_seed(deal, seat)) for seat, bot in enumerate(bots))
    notes: dict[int, str] = {}
    while legal := game.legal:
        choice, bot = 0, players[game.seat]
        if len(legal) > 1:
            choice = _ask(bot, game.view())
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


def _ask(bot: Bot, view: View) -> int:
    action = bot.choose_batch([bot], [view])[0] if overrides(type(bot), "choose_batch") else bot.choose(view)
    try:
        return view.legal.index(action)
    except Exception:  # comparing with an array, say, raises more than ValueError
        raise IllegalActionError(f"{type(bot).__name__} {explain_illegal(action, view)}") from None
