"""Everything that one seat is told during a match, as serialised protobuf.

Joining serialised messages merges them. So each recurring piece (an event, a top card, a set of counts) is
serialised once by the library, and a turn is a join of remembered pieces: several times faster than building it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from crazy8_sdk.game import log
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.table import Table
from crazy8_sdk.v1.bot_pb2 import Batch, GameOver, PlayRequest, Turn
from crazy8_sdk.v1.game_pb2 import Event
from crazy8_sdk.wire import write_event

_MOST_REMEMBERED = 20_000


class _Pieces(dict[Any, bytes]):
    def __init__(self, make: Callable[[Any], bytes]) -> None:
        self._make = make

    def __missing__(self, key: Any) -> bytes:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        piece = self[key] = self._make(key)
        return piece


def _varint(number: int) -> bytes:
    return bytes((number,)) if number < 0x80 else bytes((number & 0x7F | 0x80,)) + _varint(number >> 7)


def _headers(field: int) -> _Pieces:
    """By length, what precedes a nested message or a packed list."""
    return _Pieces(lambda length: _varint(field << 3 | 2) + _varint(length))


def _fields(message: type[Turn | GameOver], *names: str) -> _Pieces:
    def serialise(values: Any) -> bytes:
        by_name = dict(zip(names, values if len(names) > 1 else [values], strict=True))
        return message(**by_name).SerializeToString()

    return _Pieces(serialise)


_BATCH = _headers(PlayRequest.BATCH_FIELD_NUMBER)
_TURN = _headers(Batch.TURNS_FIELD_NUMBER)
_RESULT = _headers(Batch.RESULTS_FIELD_NUMBER)
_EVENT = _headers(Turn.EVENTS_FIELD_NUMBER)
_DEAL = _headers(Event.DEAL_FIELD_NUMBER)
# Card ids are below 128, so a packed list of them is the bytes themselves.
_HAND = _headers(Turn.HAND_FIELD_NUMBER)
_DEALT = _headers(Event.Deal.HAND_FIELD_NUMBER)
# `game`, `seed` and `events` have the same numbers in `Turn` and `GameOver`.
_GAME = _fields(Turn, "game")
_SEED = _varint(Turn.SEED_FIELD_NUMBER << 3 | 1)
# An unpacked list is as valid as a packed one, and needs no length.
_LEGAL = _Pieces(lambda action: _varint(Turn.LEGAL_FIELD_NUMBER << 3) + _varint(action)).__getitem__
_PILE = _fields(Turn, "top", "suit", "top_is_wild", "direction", "pick_up", "drawn")
_COUNTS = _fields(Turn, "counts")
_STOCK = _fields(Turn, "stock")
_ROUND = _fields(Turn, "scores", "dealer", "round")
_MOVE = _fields(Turn, "move")
_PLACES = _fields(GameOver, "places", "scores")
_DEAL_FACTS = _Pieces(
    lambda key: Event.Deal(dealer=key[0], starter=key[1][0], redrawn=key[1][1:], counts=key[2]).SerializeToString()
)


class Messages:
    def __init__(self, table: Table, seat: int) -> None:
        self._deck = table.deck
        self._seat = seat
        self._events = _Pieces(self._event)

    def turn(self, game: int, state: State, heard: int, seed: bytes) -> bytes:
        """A `Batch` of one turn, with the events from number `heard` on."""
        hand = state.hands[self._seat]
        body = b"".join(
            (
                _GAME[game],
                seed,
                _HAND[len(hand)],
                hand,
                _PILE[state.discards[-1], state.suit, state.named, state.direction, state.pick_up, state.drawn],
                _COUNTS[tuple(map(len, state.hands))],
                _STOCK[len(state.stock)],
                _ROUND[state.scores, state.dealer, state.round],
                _MOVE[state.moves],
                *map(_LEGAL, state.legal),
                *map(self._events.__getitem__, state.log[heard:]),
            )
        )
        return _TURN[len(body)] + body

    def game_over(self, game: int, state: State, heard: int, seed: bytes) -> bytes:
        """A `Batch` of one result."""
        events = map(self._events.__getitem__, state.log[heard:])
        body = b"".join((_GAME[game], seed, _PLACES[state.places, state.scores], *events))
        return _RESULT[len(body)] + body

    def _event(self, entry: bytes) -> bytes:
        if entry[0] & log.KIND == log.DEAL:
            body = self._deal(entry)
        else:
            body = write_event(log.decode(entry, self._deck), self._deck, self._seat).SerializeToString()
        return _EVENT[len(body)] + body

    def _deal(self, entry: bytes) -> bytes:
        """No deal recurs, so this one event is put together directly; a test holds it equal to the usual way."""
        turned, *hands = entry[1:-1].split(log.END)
        own = hands[self._seat]
        deal = _DEAL_FACTS[entry[0] & log.SEAT, turned, tuple(map(len, hands))] + _DEALT[len(own)] + own
        return _DEAL[len(deal)] + deal


def seed_field(seed: int) -> bytes:
    return _SEED + seed.to_bytes(8, "little")


def request(batches: Sequence[bytes], time_left: float) -> bytes:
    """A `PlayRequest` that merges the batches."""
    clock = Batch(time_left_ms=max(0, int(time_left * 1000))).SerializeToString()
    body = b"".join((*batches, clock))
    return _BATCH[len(body)] + body
