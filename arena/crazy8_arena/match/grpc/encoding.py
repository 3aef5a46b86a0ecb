"""Messages as serialised protobuf. Joining serialised messages merges them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from crazy8_arena.match.messages import Pieces
from crazy8_sdk.game import events
from crazy8_sdk.game.cards import Deck
from crazy8_sdk.game.table import Table
from crazy8_sdk.v1.bot_pb2 import Batch, GameOver, PlayRequest, Turn
from crazy8_sdk.v1.game_pb2 import Event
from crazy8_sdk.wire import write_event


def _varint(number: int) -> bytes:
    return bytes((number,)) if number < 0x80 else bytes((number & 0x7F | 0x80,)) + _varint(number >> 7)


def _headers(field: int) -> Pieces:
    """By length, what precedes a nested message or a packed list."""
    return Pieces(lambda length: _varint(field << 3 | 2) + _varint(length))


_BATCH = _headers(PlayRequest.BATCH_FIELD_NUMBER)
_TURN = _headers(Batch.TURNS_FIELD_NUMBER)
_RESULT = _headers(Batch.RESULTS_FIELD_NUMBER)
_DEAL = _headers(Event.DEAL_FIELD_NUMBER)
# Card ids are below 128, so a packed list of them is the bytes themselves.
_HAND = _headers(Turn.HAND_FIELD_NUMBER)
_DEALT = _headers(Event.Deal.HAND_FIELD_NUMBER)
# `game`, `seed` and `events` have the same numbers in `Turn` and `GameOver`.
_GAME = Pieces(lambda game: Turn(game=game).SerializeToString())
_SEED = _varint(Turn.SEED_FIELD_NUMBER << 3 | 1)
_EVENT = _headers(Turn.EVENTS_FIELD_NUMBER)
# An unpacked list is as valid as a packed one, and needs no length.
_LEGAL = Pieces(lambda action: _varint(Turn.LEGAL_FIELD_NUMBER << 3) + _varint(action)).__getitem__
_DEAL_FACTS = Pieces(
    lambda key: Event.Deal(dealer=key[0], starter=key[1][0], redrawn=key[1][1:], counts=key[2]).SerializeToString()
)


class GrpcEncoding:
    """Each message is a `Batch` of one turn or one result."""

    def __init__(self, table: Table, seat: int) -> None:
        self._deck, self._seat = table.deck, seat

    @staticmethod
    def fields(values: Mapping[str, Any], deck: Deck) -> bytes:
        return (GameOver if "places" in values else Turn)(**values).SerializeToString()

    def event(self, event: events.Event) -> bytes:
        body = write_event(event, self._deck, self._seat).SerializeToString()
        return _EVENT[len(body)] + body

    def deal(self, dealer: int, turned: bytes, counts: tuple[int, ...], hand: bytes) -> bytes:
        deal = _DEAL_FACTS[dealer, turned, counts] + _DEALT[len(hand)] + hand
        body = _DEAL[len(deal)] + deal
        return _EVENT[len(body)] + body

    def turn(
        self,
        game: int,
        seed: int | None,
        fields: Iterable[bytes],
        hand: bytes | bytearray,
        legal: Iterable[int],
        events: Iterable[bytes],
    ) -> bytes:
        seeded = b"" if seed is None else _SEED + seed.to_bytes(8, "little")
        body = b"".join((_GAME[game], seeded, _HAND[len(hand)], hand, *fields, *map(_LEGAL, legal), *events))
        return _TURN[len(body)] + body

    def game_over(self, game: int, seed: int | None, fields: bytes, events: Iterable[bytes]) -> bytes:
        seeded = b"" if seed is None else _SEED + seed.to_bytes(8, "little")
        body = b"".join((_GAME[game], seeded, fields, *events))
        return _RESULT[len(body)] + body


def request(batches: Sequence[bytes], time_left: float) -> bytes:
    """A `PlayRequest` that merges the batches."""
    clock = Batch(time_left_ms=max(0, int(time_left * 1000))).SerializeToString()
    body = b"".join((*batches, clock))
    return _BATCH[len(body)] + body
