"""Every moment at which a stored game took a card from the stock, with all that was settled before it."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crazy8_sdk.game import log
from crazy8_sdk.game.events import Ending
from crazy8_sdk.game.table import Effect, Table

WIDTH = 64
"""No deck has more kinds of card, so a set of cards fits in one machine word."""
_FACTS = 6
_CHUNK_BYTES = 1 << 21
_OUT = log.ROUND_END | log.ENDINGS.index(Ending.OUT)


class Chances(NamedTuple):
    """A row for each card taken. Given the rest of its row, `card` was a fair draw from `stock`."""

    card: NDArray[np.uint8]
    stock: NDArray[np.uint8]
    """Rows x WIDTH: the copies of each card."""
    hands: NDArray[np.uint8]
    """Rows x seats x WIDTH."""
    seat: NDArray[np.uint8]
    penalty: NDArray[np.uint8]
    top: NDArray[np.uint8]
    suit: NDArray[np.uint8]
    backwards: NDArray[np.uint8]
    scores: NDArray[np.int64]
    """Rows x seats, as the round began."""
    game: NDArray[np.int64]
    """Which record the row is from."""


def chances(table: Table, records: Sequence[bytes]) -> Iterator[Chances]:
    """In chunks of whole games, so that long games cannot fill the memory."""
    walk = _Walk(table)
    for game, record in enumerate(records):
        walk.read(game, record)
        if len(walk.rows) > _CHUNK_BYTES:
            yield walk.chances()
            walk = _Walk(table)
    if walk.rows:
        yield walk.chances()


class _Walk:
    """Follows the cards through records. It trusts them, and so is several times quicker than the engine."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._pack = bytes(map(table.pack.count, range(WIDTH)))
        self._row_size = (1 + table.players) * WIDTH + _FACTS
        self._suits = [max(0, suit) for suit in table.suit_of]
        self._reverses = [effect is Effect.REVERSE for effect in table.effect]
        self.rows = bytearray()
        self._rounds: list[tuple[int, ...]] = []  # rows so far, game, scores

    def read(self, game: int, record: bytes) -> None:
        table, at = self._table, 0
        scores = table.first_scores
        while at < len(record):
            at, last_to_play = self._round(record, at)
            self._rounds.append((len(self.rows) // self._row_size, game, *scores))
            ending, at = at, at + 1 + 2 * table.players
            if at < len(record):
                points = struct.unpack_from(f">{table.players}H", record, ending + 1)
                scores = table.scoring.add_round(scores, points, last_to_play if record[ending] == _OUT else None)

    def chances(self) -> Chances:
        rows = np.frombuffer(self.rows, np.uint8).reshape(-1, self._row_size)
        rounds = np.array(self._rounds, np.int64)
        rounds = np.repeat(rounds[:, 1:], np.diff(rounds[:, 0], prepend=0), axis=0)
        hands = rows[:, WIDTH:-_FACTS].reshape(len(rows), self._table.players, WIDTH)
        card, seat, penalty, top, suit, backwards = rows[:, -_FACTS:].T
        return Chances(card, rows[:, :WIDTH], hands, seat, penalty, top, suit, backwards, rounds[:, 1:], rounds[:, 0])

    def _deal(self, record: bytes, at: int) -> tuple[bytearray, int]:
        """The copies of each card in the stock and then in each hand, and where the round's moves begin."""
        held = bytearray(self._pack + bytes(self._table.players * WIDTH))
        held[record[at + 1]] -= 1
        at = record.index(log.END, at) + 1
        for hand in range(WIDTH, len(held), WIDTH):
            stop = record.index(log.END, at)
            for card in record[at:stop]:
                held[card] -= 1
                held[hand + card] += 1
            at = stop + 1
        return held, at

    def _round(self, record: bytes, at: int) -> tuple[int, int]:
        """From a deal to the end of its round. Returns where that is, and who played last."""
        rows, suits, reverses, pile = self.rows, self._suits, self._reverses, [record[at + 1]]
        dealer = record[at] & log.SEAT
        held, at = self._deal(record, at)
        left, suit, seat = sum(held[:WIDTH]), suits[pile[0]], 0
        backwards = reverses[pile[0]] and self._table.starter_acts
        pick_ups, cancels = self._table.pick_up, self._table.cancels
        attacker = dealer if pick_ups[pile[0]] and self._table.starter_acts else None  # of a pending pick-up
        while (kind := record[at] & log.KIND) != log.ROUND_END:
            seat = record[at] & log.SEAT
            if kind <= log.PLAY_WILD or kind == log.PLAY_MORE:
                card = record[at + 1]
                held[(seat + 1) * WIDTH + card] -= 1
                pile.append(card)
                backwards ^= reverses[card] and not (cancels[card] and attacker is not None)
                attacker = seat if pick_ups[card] else None
                suit, at = (record[at + 2], at + 3) if kind == log.PLAY_WILD else (suits[card], at + 2)
            elif kind == log.DRAW or kind == log.PENALTY:
                penalty = kind == log.PENALTY
                if seat != attacker:
                    attacker = None
                stop = record.index(log.END, at) if penalty else at + 2
                for card in record[at + 1 : stop]:
                    # Not at the reshuffle event: that is logged before a penalty which first empties the old stock.
                    if not left:
                        for discard in pile[:-1]:
                            held[discard] += 1
                        left, pile = len(pile) - 1, pile[-1:]
                    rows += held
                    rows.extend((card, seat, penalty, pile[-1], suit, backwards))
                    held[card] -= 1
                    held[(seat + 1) * WIDTH + card] += 1
                    left -= 1
                at = stop + penalty
            elif kind == log.NAME_SUIT:
                suit, at = record[at + 1], at + 2
            else:
                at += 1
        return at, seat
