"""Shuffle version 1: every card order and bot seed of a tournament, derived from its seed.

docs/fairness.md specifies it. Published results are checked against it, so it never changes.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from functools import partial
from hashlib import sha256, shake_256

SHUFFLE_VERSION = 1

Shuffle = Callable[[bytes, int, int], bytes]
"""Takes card ids in ascending order, the round and the shuffle's number in it; gives them top card first."""


def seed_hash(seed: str) -> str:
    """What a tournament publishes at its start, to commit to a seed without showing it."""
    return sha256(seed.encode()).hexdigest()


class Deals:
    """The numbered deals of one seed, variant and table size."""

    def __init__(self, seed: str, variant: str, players: int, version: int = SHUFFLE_VERSION) -> None:
        key = f"crazy8/{version}/{seed_hash('key/' + seed)}/{variant}/{players}"
        self._key = key.encode()

    def shuffle(self, deal: int) -> Shuffle:
        return partial(self._shuffled, deal)

    def _shuffled(self, deal: int, cards: bytes, round_number: int, number: int) -> bytes:
        count = len(cards)
        stream = shake_256(b"%b/cards/%d/%d/%d" % (self._key, deal, round_number, number)).digest(8 * count)
        keys = struct.unpack(f"<{count}Q", stream)
        return bytes([cards[index] for index in sorted(range(count), key=keys.__getitem__)])

    def bot_seed(self, deal: int, seat: int) -> int:
        """The seed of whoever sits in `seat`. It is one-way, so it tells nothing about the cards."""
        return int.from_bytes(shake_256(b"%b/bot/%d/%d" % (self._key, deal, seat)).digest(8), "little")
