"""Test a bot without an arena: on a position written by hand, or in a whole game in this process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakSet

from crazy8_sdk.bot import Bot, overrides, seeded, take_note
from crazy8_sdk.game import log
from crazy8_sdk.game.actions import IllegalActionError
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.events import Event
from crazy8_sdk.game.rules import Rules, as_rules
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.staging import position
from crazy8_sdk.game.table import table_for
from crazy8_sdk.game.view import View
from crazy8_sdk.game.watcher import Watcher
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
    table = table_for(as_rules(rules), len(bots))
    variant = rules.strip().lower().replace("_", "-") if isinstance(rules, str) else "custom"
    deals = Deals(str(seed), variant, table.players)
    players = tuple(seeded(_ready(bot), deals.bot_seed(deal, seat)) for seat, bot in enumerate(bots))
    state = State(table, deals.shuffle(deal))
    watchers = [Watcher(state, seat) for seat in range(table.players)]
    notes: dict[int, str] = {}
    while state.legal:
        choice, bot = 0, players[state.seat]
        if len(state.legal) > 1:
            choice = _ask(bot, watchers[state.seat].view())
            if note := take_note(bot):
                notes[state.moves] = note
        state.step(state.legal[choice])
    for bot, watcher in zip(players, watchers, strict=True):
        if overrides(type(bot), "game_over"):
            bot.game_over(watcher.result())
    events = tuple(log.decode(entry, table.deck) for entry in state.log)
    return PlayedGame(state.places, state.scores, state.moves, events, notes, players)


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
