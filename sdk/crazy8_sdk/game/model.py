"""The forward model: the referee's engine with named cards and actions."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from crazy8_sdk.game import log, scoring
from crazy8_sdk.game.actions import Action, IllegalActionError, plays_among
from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.events import Ending, Event, RoundEnd
from crazy8_sdk.game.presets import PRESETS, preset_key
from crazy8_sdk.game.rules import Rules, as_rules
from crazy8_sdk.game.sampling import states_behind
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import NO_SUIT, table_for, worked_out
from crazy8_sdk.game.view import Result, View
from crazy8_sdk.game.watcher import Watcher


def deals_for(rules: Rules | str, players: int, seed: int | str, variant: str | None = None) -> Deals:
    """The deals of a tournament with this seed, which depend on what it calls the variant."""
    name = variant or (rules if isinstance(rules, str) else _name_of(rules, players))
    stem, colon, swept = name.partition(":")
    return Deals(str(seed), preset_key(stem) + colon + swept, players)


@lru_cache(maxsize=256)
def _name_of(rules: Rules, players: int) -> str:
    played = worked_out(rules, players)
    return next((name for name in PRESETS if worked_out(Rules.preset(name), players) == played), "custom")


class Game:
    """A whole game with no card hidden. `apply` changes it, so `copy` it to try a move."""

    __slots__ = ("_past", "_source", "_state", "_watchers")
    _source: tuple[Mapping[str, Any], int]
    """Set only by `from_record`, for display: the record, and how many of its moves were made."""

    def __init__(
        self,
        rules: Rules | str = "classic",
        players: int = 2,
        seed: int | str = 1,
        deal: int = 0,
        *,
        variant: str | None = None,
    ) -> None:
        """The cards are those of a tournament's `deal`. A house rule's depend on its name there, the `variant`."""
        table = table_for(as_rules(rules), players)
        self._state = State(table, deals_for(rules, players, seed, variant).shuffle(deal))
        self._past: tuple[Event, ...] = ()
        self._watchers: dict[int, Watcher] = {}

    @staticmethod
    def sample(view: View, rng: random.Random, *, assume_forced: bool = False) -> Game:
        """A random game that fits all that the view shows, with its seat to move.

        Hidden cards go only where the history allows: a player who had to draw holds nothing that would have fitted,
        and the stock holds only what was shuffled into it. With `assume_forced`, voluntary draws and pick-ups are
        read as forced too, until the round's events prove otherwise.
        """
        return next(Game.samples(view, rng, assume_forced=assume_forced))

    @staticmethod
    def samples(view: View, rng: random.Random, *, assume_forced: bool = False) -> Iterator[Game]:
        """An endless series of `sample`, and much faster than calling that again and again."""
        if not view.legal:
            raise ValueError(f"only the view of the player to move can be sampled, and seat {view.seat} has no move")
        past = view.history
        return (_wrap(state, past) for state in states_behind(view, rng, assume_forced))

    @staticmethod
    def from_record(record: Mapping[str, Any], move: int | None = None) -> Game:
        """A stored game at its end, or when `move` moves had been made. The record is a line of an export, parsed.

        The places at its end are the record's, with seats at fault last. From earlier on it can take other moves. If
        the record has no seed yet, cards that never left the stock are in a made-up order.
        """
        from crazy8_sdk.game import replay  # a bot that searches should not pay for loading it

        game = _wrap(replay.position(record, move), ())
        game._source = record, game.move
        return game

    @staticmethod
    def decisions(record: Mapping[str, Any], seat: int | None = None) -> Iterator[tuple[View, Action]]:
        """Each choice in a stored game, or each of one seat: the view that the bot was given, and its answer.

        Forced moves are left out, and so are those that the arena made for a seat after its fault.
        """
        from crazy8_sdk.game import replay

        return replay.decisions(record, None if seat is None else [seat])

    def copy(self) -> Game:
        """An independent game. Given the same moves it meets the same cards, after reshuffles too."""
        return _wrap(self._state.copy(), self._past)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Game:
        return self.copy()

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle is a `copy`."""
        return _wrap, (self._state, self._past)

    # Moving

    @property
    def seat(self) -> int:
        """Who is to move."""
        return self._state.seat

    @property
    def legal(self) -> tuple[Action, ...]:
        """In the order of `View.legal`; empty once the game is over."""
        state = self._state
        return tuple(map(state.table.actions.__getitem__, state.legal))

    @property
    def plays(self) -> tuple[Action, ...]:
        """The legal actions that play a card, with "last card" called where it is due and `more` where allowed."""
        return plays_among(self.legal, self._state.table.rules.multiples)

    def apply(self, action: Action) -> None:
        """Make one move; forced moves too must be applied. An illegal one raises and changes nothing."""
        state = self._state
        number = state.table.action_ids.get(action, -1) if isinstance(action, Action) else -1
        if number not in state.legal:
            choices = f"seat {self.seat} can choose from {list(self.legal)}" if state.legal else "the game is over"
            raise IllegalActionError(f"{action!r:.200} is not legal: {choices}")
        state.step(number)

    # The outcome

    @property
    def over(self) -> bool:
        return not self._state.legal

    @property
    def places(self) -> tuple[int, ...]:
        """By seat once the game is over, and empty until then."""
        return self._state.places

    @property
    def round_places(self) -> tuple[int, ...]:
        """By seat, the places in the last round to end; empty until one has, in a sample since it was drawn."""
        entries = self._state.log
        for index in reversed(range(len(entries))):
            if entries[index][0] & log.KIND == log.ROUND_END:
                end = log.decode(entries[index], self._state.table.deck)
                assert isinstance(end, RoundEnd)
                out = entries[index - 1][0] & log.SEAT if end.end is Ending.OUT else None
                return scoring.round_places(end.points, out)
        return ()

    @property
    def scores(self) -> tuple[int, ...]:
        return self._state.scores

    # The position

    def hand(self, seat: int) -> tuple[Card, ...]:
        state = self._state
        return tuple(map(state.table.deck.cards.__getitem__, state.hands[seat]))

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(map(len, self._state.hands))

    @property
    def stock_cards(self) -> tuple[Card, ...]:
        """The stock, top card last."""
        return tuple(map(self._state.table.deck.cards.__getitem__, self._state.stock))

    @property
    def discards(self) -> tuple[Card, ...]:
        """The discard pile, top card last."""
        return tuple(map(self._state.table.deck.cards.__getitem__, self._state.discards))

    @property
    def top(self) -> Card:
        return self._state.table.deck.cards[self._state.discards[-1]]

    @property
    def suit(self) -> str | None:
        """The suit to follow; `None` while the dealer has yet to name one."""
        state = self._state
        return None if state.suit == NO_SUIT else state.table.deck.suits[state.suit]

    @property
    def direction(self) -> int:
        return self._state.direction

    @property
    def pick_up(self) -> int:
        """How many cards the player to move must take, or pass on."""
        return self._state.pick_up

    @property
    def round(self) -> int:
        return self._state.round

    @property
    def move(self) -> int:
        """How many moves have been made."""
        return self._state.moves

    @property
    def players(self) -> int:
        return self._state.table.players

    @property
    def rules(self) -> Rules:
        """The variant, with every "auto" worked out for this table."""
        return self._state.table.rules

    def is_wild(self, card: Card, seat: int) -> bool:
        return card.rank in self._state.holdings[seat].wild_ranks

    def points(self, card: Card, seat: int) -> int:
        """What the card costs if it is left in the hand of `seat`."""
        return self._state.table.deck.points(card, self.is_wild(card, seat))

    # Who knows what

    @property
    def history(self) -> tuple[Event, ...]:
        """Every event with its cards. In a sample, those from before it was drawn are as its view had them."""
        deck = self._state.table.deck
        return (*self._past, *(log.decode(entry, deck) for entry in self._state.log))

    def view(self, seat: int | None = None, *, peek: bool = False) -> View:
        """What `seat` knows; by default, the player to move.

        `new_events` are those since its last view. A `peek` does not count as one, so it takes no events from a bot.
        """
        return self._watcher(self.seat if seat is None else seat).view(peek=peek)

    def result(self, seat: int) -> Result:
        """What `Bot.game_over` would be given."""
        if not self.over:
            raise ValueError("the game is not over")
        return self._watcher(seat).result()

    def _watcher(self, seat: int) -> Watcher:
        if seat not in range(self.players):
            raise ValueError(f"seat must be from 0 to {self.players - 1}, not {seat!r}")
        if seat not in self._watchers:
            self._watchers[seat] = Watcher(self._state, seat, self._past)
        return self._watchers[seat]

    def __repr__(self) -> str:
        hands = [list(self.hand(seat)) for seat in range(self.players)]
        status = f"places={list(self.places)}" if self.over else f"seat={self.seat}"
        return f"Game({status}, top={self.top}, suit={self.suit}, hands={hands})"

    def _repr_html_(self) -> str:
        from crazy8_sdk.game.display import game_html

        return game_html(self._state, self.history, *getattr(self, "_source", (None, 0)))


def _wrap(state: State, past: tuple[Event, ...]) -> Game:
    game = Game.__new__(Game)
    game._state, game._past, game._watchers = state, past, {}
    return game
