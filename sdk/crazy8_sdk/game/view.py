"""What one seat knows."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from crazy8_sdk.game.actions import Action, plays_among
from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.events import Deal, Event, Play, Reshuffle
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.scoring import wins
from crazy8_sdk.game.table import NO_SUIT, Table
from crazy8_sdk.game.visibility import Snapshot


class Facts(Protocol):
    """The present position in ids. The protocol's `Turn` has this shape, so a view decodes only on demand."""

    @property
    def hand(self) -> Sequence[int]: ...
    @property
    def legal(self) -> Sequence[int]: ...
    @property
    def top(self) -> int: ...
    @property
    def suit(self) -> int: ...
    @property
    def top_is_wild(self) -> bool: ...
    @property
    def counts(self) -> Sequence[int]: ...
    @property
    def stock(self) -> int: ...
    @property
    def scores(self) -> Sequence[int]: ...
    @property
    def direction(self) -> int: ...
    @property
    def pick_up(self) -> int: ...
    @property
    def drawn(self) -> int: ...
    @property
    def played(self) -> int: ...
    @property
    def dealer(self) -> int: ...
    @property
    def round(self) -> int: ...
    @property
    def move(self) -> int: ...


class History(Protocol):
    """A game's events as one seat heard them, in instalments: one for each view."""

    def through(self, instalment: int) -> tuple[Event, ...]:
        """All events of the first `instalment` instalments."""


class _Told(NamedTuple):
    """The history of a pickled view, whose instalment is number 1."""

    events: tuple[Event, ...]
    earlier: int

    def through(self, instalment: int) -> tuple[Event, ...]:
        return self.events if instalment else self.events[: self.earlier]


def _time_until(deadline: float) -> float:
    return max(0.0, deadline - time.time())


class Viewpoint(NamedTuple):
    """What all of a player's views have in common."""

    table: Table
    seat: int
    time_left: Callable[[], float] = partial(_time_until, math.inf)


def discards_after(round_history: Sequence[Event]) -> tuple[Card, ...]:
    pile: list[Card] = []
    for event in round_history:
        if isinstance(event, Play):
            pile.append(event.card)
        elif isinstance(event, Deal):
            pile.append(event.starter)
        elif isinstance(event, Reshuffle):
            del pile[:-1]
    return tuple(pile)


class View:
    """All that a person in this seat knows, and nothing more. It does not change as the game goes on."""

    __slots__ = ("_facts", "_history", "_instalment", "_legal", "_viewpoint")

    def __init__(self, viewpoint: Viewpoint, facts: Facts, history: History, instalment: int) -> None:
        self._viewpoint = viewpoint
        self._facts = facts
        self._history = history
        self._instalment = instalment
        # Protobuf slices faster than it loops.
        self._legal = tuple(map(viewpoint.table.actions.__getitem__, facts.legal[:]))

    def __reduce__(self) -> tuple[object, ...]:
        """Only what the view shows. Its clock runs on, so that a worker can tell when to stop."""
        facts = {name: getattr(self._facts, name) for name in Snapshot._fields}
        facts |= {"hand": bytes(facts["hand"])} | {name: tuple(facts[name]) for name in ("legal", "counts", "scores")}
        viewpoint = self._viewpoint._replace(time_left=partial(_time_until, time.time() + self.time_left))
        return View, (viewpoint, Snapshot(**facts), _Told(self.history, len(self.history) - len(self.new_events)), 1)

    def __copy__(self) -> View:
        return self

    def __deepcopy__(self, memo: object) -> View:
        return self

    # Choosing

    @property
    def legal(self) -> tuple[Action, ...]:
        """Every action allowed now: plays first, each with the call or `more` before its form without."""
        return self._legal

    @property
    def plays(self) -> tuple[Action, ...]:
        """The legal actions that play a card, with "last card" called where it is due and `more` where allowed."""
        return plays_among(self._legal, self._viewpoint.table.rules.multiples)

    @property
    def time_left(self) -> float:
        """Seconds left in your reserve at this moment; infinite when there is no clock."""
        return self._viewpoint.time_left()

    # The position

    @property
    def hand(self) -> tuple[Card, ...]:
        """Your cards, by suit and then rank."""
        return tuple(map(self._viewpoint.table.deck.cards.__getitem__, self._facts.hand))

    @property
    def top(self) -> Card:
        """The top card of the discard pile."""
        return self._viewpoint.table.deck.cards[self._facts.top]

    @property
    def suit(self) -> str | None:
        """The suit to follow; `None` while the dealer has yet to name one."""
        suit = self._facts.suit
        return None if suit == NO_SUIT else self._viewpoint.table.deck.suits[suit]

    @property
    def top_is_wild(self) -> bool:
        """Whether the top card was played as a wild, so that its rank cannot be followed."""
        return self._facts.top_is_wild

    @property
    def counts(self) -> tuple[int, ...]:
        """The size of each hand, by seat."""
        return tuple(self._facts.counts)

    @property
    def stock(self) -> int:
        """How many cards are in the stock."""
        return self._facts.stock

    @property
    def scores(self) -> tuple[int, ...]:
        """The totals by seat; in countdown, each player's number."""
        return tuple(self._facts.scores)

    @property
    def direction(self) -> int:
        """1 while play moves to higher seats, -1 after a reverse."""
        return self._facts.direction

    @property
    def pick_up(self) -> int:
        """How many cards you must take unless you pass the pick-up on or cancel it. After `more`, the sum so far."""
        return self._facts.pick_up

    @property
    def drawn(self) -> int:
        """How many cards you have drawn in this turn."""
        return self._facts.drawn

    @property
    def played(self) -> int:
        """How many cards you have played in this turn, each with `more`. Above 0, you must play another."""
        return self._facts.played

    @property
    def dealer(self) -> int:
        return self._facts.dealer

    @property
    def round(self) -> int:
        """The round's number, from 0."""
        return self._facts.round

    @property
    def move(self) -> int:
        """How many moves all players have made in this game, forced ones included."""
        return self._facts.move

    # The table

    @property
    def seat(self) -> int:
        return self._viewpoint.seat

    @property
    def players(self) -> int:
        return self._viewpoint.table.players

    @property
    def next_seat(self) -> int:
        """Who follows you in the present direction."""
        return (self.seat + self.direction) % self.players

    @property
    def opponents(self) -> tuple[int, ...]:
        """The other seats in the order of play."""
        return tuple((self.seat + step * self.direction) % self.players for step in range(1, self.players))

    @property
    def rules(self) -> Rules:
        """The variant, with every "auto" worked out for this table."""
        return self._viewpoint.table.rules

    @property
    def suits(self) -> tuple[str, ...]:
        return self._viewpoint.table.deck.suits

    @property
    def cards(self) -> tuple[Card, ...]:
        """One of each different card in the deck."""
        return self._viewpoint.table.deck.cards

    def is_wild(self, card: Card, seat: int | None = None) -> bool:
        """Whether the card is wild for you, or for `seat`: in countdown that differs."""
        score = self._facts.scores[self.seat if seat is None else seat]
        return card.rank in self._viewpoint.table.holding(score).wild_ranks

    def points(self, card: Card, seat: int | None = None) -> int:
        """What the card costs if it is left in your hand, or in that of `seat`."""
        return self._viewpoint.table.deck.points(card, self.is_wild(card, seat))

    # The past

    @property
    def history(self) -> tuple[Event, ...]:
        """Every event of this game so far, forced moves included."""
        return self._history.through(self._instalment)

    @property
    def new_events(self) -> tuple[Event, ...]:
        """The end of `history` that this bot has not been shown before."""
        return self.history[len(self._history.through(self._instalment - 1)) :]

    @property
    def round_history(self) -> tuple[Event, ...]:
        """The events of this round, beginning with its `Deal`."""
        history = self.history
        start = next((i for i in reversed(range(len(history))) if type(history[i]) is Deal), 0)
        return history[start:]

    @property
    def discards(self) -> tuple[Card, ...]:
        """The discard pile, top card last."""
        return discards_after(self.round_history)

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards in the other hands and the stock together, by suit and then rank."""
        table = self._viewpoint.table
        cards = Counter(map(table.deck.cards.__getitem__, table.pack))
        cards.subtract(self.hand + self.discards)
        return tuple(cards.elements())

    def __repr__(self) -> str:
        owed = f", pick_up={self.pick_up}" if self.pick_up else ""
        return (
            f"View(seat={self.seat}, hand={list(self.hand)}, top={self.top}, suit={self.suit}{owed}, "
            f"counts={list(self.counts)}, stock={self.stock}, legal={list(self.legal)})"
        )


class Result(NamedTuple):
    """How a game ended for one seat."""

    seat: int
    places: tuple[int, ...]
    """By seat; 1 is first, and equal results share a place."""
    scores: tuple[int, ...]
    history: tuple[Event, ...]

    @property
    def place(self) -> int:
        return self.places[self.seat]

    @property
    def won(self) -> bool:
        """Whether you came first, alone or jointly, with someone behind you."""
        return wins(self.places)[self.seat]
