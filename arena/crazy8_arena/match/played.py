"""A match's games as they ended: what a tournament's format may judge by."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Played(NamedTuple):
    variant: str
    seating: tuple[int, ...]
    """The entrant in each seat."""
    records: Sequence[bytes]
    places: bytes
    """A byte for each game and seat, with faults counted."""
    faults: Sequence[int]
    """How many each seat had."""
    params: Sequence[Mapping[str, float]] = ()
    """By seat, if values were tried in place of the bots' own."""
