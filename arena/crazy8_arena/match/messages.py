"""Everything that one seat is told of its games, whichever protocol it speaks.

Each recurring piece (an event, a top card, a set of counts) is encoded once, and a message is a join of remembered
pieces: several times faster than building it. An `Encoding` never sees the game, so only this file could leak a card.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, Protocol

from crazy8_sdk.game import log
from crazy8_sdk.game.cards import Deck
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.events import Event
from crazy8_sdk.game.table import Table
from crazy8_sdk.game.visibility import as_seen_by

_MOST_REMEMBERED = 20_000


class Pieces(dict[Any, bytes]):
    """Makes each piece when it is first wanted."""

    def __init__(self, make: Callable[[Any], bytes]) -> None:
        self._make = make

    def __missing__(self, key: Any) -> bytes:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        piece = self[key] = self._make(key)
        return piece


class Encoding(Protocol):
    """Names are those of bot.proto. Cards, suits and actions are given as the table's numbers."""

    @staticmethod
    def fields(values: Mapping[str, Any], deck: Deck) -> bytes: ...

    def event(self, event: Event) -> bytes: ...

    def deal(self, dealer: int, turned: bytes, counts: tuple[int, ...], hand: bytes) -> bytes:
        """`turned` is the starter, and then any cards that were redrawn."""

    def turn(
        self,
        game: int,
        seed: int | None,
        fields: Iterable[bytes],
        hand: bytes | bytearray,
        legal: Iterable[int],
        events: Iterable[bytes],
    ) -> bytes: ...

    def game_over(self, game: int, seed: int | None, fields: bytes, events: Iterable[bytes]) -> bytes: ...


@cache
def _fields(encoding: type[Encoding], deck: Deck, *names: str) -> Pieces:
    """By their values. These are the same for every seat and heat."""
    return Pieces(lambda key: encoding.fields(dict(zip(names, key if len(names) > 1 else [key], strict=True)), deck))


class Messages:
    """A message has the events from number `heard` on. `seed` is given with the first about each game."""

    def __init__(self, table: Table, seat: int, encoding: Encoding) -> None:
        self._deck, self._seat, self._encoding = table.deck, seat, encoding
        self._event = Pieces(self._encode_event).__getitem__
        fields = partial(_fields, type(encoding), table.deck)
        self._pile = fields("top", "suit", "top_is_wild", "direction", "pick_up", "drawn", "played")
        self._counts = fields("counts")
        self._stock = fields("stock")
        self._round = fields("scores", "dealer", "round")
        self._move = fields("move")
        self._places = fields("places", "scores")

    def turn(self, game: int, state: State, heard: int, seed: int | None) -> bytes:
        fields = (
            self._pile[
                state.discards[-1], state.suit, state.named, state.direction, state.pick_up, state.drawn, state.played
            ],
            self._counts[tuple(map(len, state.hands))],
            self._stock[len(state.stock)],
            self._round[state.scores, state.dealer, state.round],
            self._move[state.moves],
        )
        events = map(self._event, state.log[heard:])
        return self._encoding.turn(game, seed, fields, state.hands[self._seat], state.legal, events)

    def game_over(self, game: int, state: State, heard: int, seed: int | None) -> bytes:
        events = map(self._event, state.log[heard:])
        return self._encoding.game_over(game, seed, self._places[state.places, state.scores], events)

    def _encode_event(self, entry: bytes) -> bytes:
        if entry[0] & log.KIND != log.DEAL:
            return self._encoding.event(as_seen_by(log.decode(entry, self._deck), self._seat))
        # No deal recurs, so this one event is taken apart directly; a test holds it equal to the usual way.
        turned, *hands = entry[1:-1].split(log.END)
        return self._encoding.deal(entry[0] & log.SEAT, turned, tuple(map(len, hands)), hands[self._seat])
