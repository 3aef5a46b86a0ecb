"""Events as a few bytes each: what the engine logs, and, joined, a stored game (record format 1).

The first byte is `kind << 4 | call << 3 | seat`. Cards and suits are indexes into the deck's lists.

    PLAY card       PLAY_WILD card suit     DRAW card       PASS        NAME_SUIT suit      RESHUFFLE
    PLAY_MORE card  PENALTY card... END
    DEAL starter redrawn... END, then for each seat: card... END        (the seat bits hold the dealer)
    ROUND_END, then for each seat its points as two bytes, high first   (the seat bits hold the ending)
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Sequence

from crazy8_sdk.game import events
from crazy8_sdk.game.cards import Card, Deck
from crazy8_sdk.game.events import Ending, Event

RECORD_FORMAT = 1

PLAY, PLAY_WILD, DRAW, PASS, PENALTY, NAME_SUIT, RESHUFFLE, DEAL, ROUND_END, PLAY_MORE = range(0, 0xA0, 0x10)
KIND, CALL, SEAT = 0xF0, 0x08, 0x07
END = b"\xff"
ENDINGS = (Ending.OUT, Ending.BLOCKED, Ending.MOVE_LIMIT)
_FIXED_SIZES = {PLAY: 2, PLAY_WILD: 3, PLAY_MORE: 2, DRAW: 2, PASS: 1, NAME_SUIT: 2, RESHUFFLE: 1}


def deal(dealer: int, starter: int, redrawn: bytes, hands: Iterable[bytes]) -> bytes:
    return END.join((bytes((DEAL | dealer, starter)) + redrawn, *hands, b""))


def penalty(seat: int, cards: Iterable[int]) -> bytes:
    return bytes((PENALTY | seat, *cards)) + END


def round_end(end: Ending, points: Sequence[int]) -> bytes:
    return struct.pack(f">B{len(points)}H", ROUND_END | ENDINGS.index(end), *points)


def split(record: bytes, players: int) -> Iterator[bytes]:
    """The entries that were joined to make `record`."""
    start = 0
    while start < len(record):
        kind = record[start] & KIND
        if kind in _FIXED_SIZES:
            stop = start + _FIXED_SIZES[kind]
        elif kind == ROUND_END:
            stop = start + 1 + 2 * players
        else:
            stop = start
            for _ in range(1 + players if kind == DEAL else 1):
                stop = record.index(END, stop) + 1
        yield record[start:stop]
        start = stop


def decode(entry: bytes, deck: Deck) -> Event:
    """The whole event, hidden cards included."""
    kind, seat = entry[0] & KIND, entry[0] & SEAT
    if kind in (PLAY, PLAY_WILD, PLAY_MORE):
        suit = deck.suits[entry[2]] if kind == PLAY_WILD else None
        return events.Play(seat, deck.cards[entry[1]], suit, bool(entry[0] & CALL), kind == PLAY_MORE)
    if kind == DRAW:
        return events.Draw(seat, deck.cards[entry[1]])
    if kind == PASS:
        return events.Pass(seat)
    if kind == PENALTY:
        return events.Penalty(seat, len(entry) - 2, _cards(entry[1:-1], deck))
    if kind == NAME_SUIT:
        return events.NameSuit(seat, deck.suits[entry[1]])
    if kind == RESHUFFLE:
        return events.Reshuffle()
    if kind == DEAL:
        turned, *hands = (_cards(part, deck) for part in entry[1:-1].split(END))
        return events.Deal(seat, tuple(map(len, hands)), tuple(hands), turned[0], turned[1:])
    return events.RoundEnd(ENDINGS[seat], struct.unpack_from(f">{len(entry) // 2}H", entry, 1))


def _cards(ids: bytes, deck: Deck) -> tuple[Card, ...]:
    return tuple(map(deck.cards.__getitem__, ids))
