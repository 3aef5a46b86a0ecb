"""The shape of a knockout: who meets whom. Bots are numbered from 0, in order of seeding.

Stored knockouts are resumed and verified by this, so what `rounds` yields is fixed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from crazy8_sdk.client.results import Knockout


class Slot(NamedTuple):
    """A place in the bracket, which holds a tie or a bye."""

    bots: tuple[int | None, int | None]
    """The upper and the lower. `None` is a bot that is not known yet, or the other side of a bye."""
    tie: int | None
    """From 0, in order of play. `None` for a bye."""

    @property
    def known(self) -> tuple[int, ...]:
        return tuple(bot for bot in self.bots if bot is not None)


def round_count(bots: int) -> int:
    return (bots - 1).bit_length()


def rounds(bots: int, winner: Callable[[Slot], int | None]) -> Iterator[list[Slot]]:
    """`winner` is asked about a round's ties only when the next round is wanted."""
    order = [0]
    while len(order) < bots:  # each meets the one that is as far from the bottom as it is from the top
        order = [bot for upper in order for bot in (upper, 2 * len(order) - 1 - upper)]
    left: Sequence[int | None] = order
    ties = 0
    while len(left) > 1:
        slots = []
        for upper, lower in zip(left[::2], left[1::2], strict=True):
            bye = lower is not None and lower >= bots
            slots.append(Slot((upper, None), None) if bye else Slot((upper, lower), ties))
            ties += not bye
        yield slots
        left = [slot.bots[0] if slot.tie is None else winner(slot) for slot in slots]


def as_played(bots: int, knockout: Knockout) -> list[list[Slot]]:
    """Every round, filled in as far as the ties have been decided."""
    winners = {at: tie.seeds[tie.bots.index(tie.winner)] - 1 for at, tie in enumerate(knockout.ties) if tie.winner}
    return list(rounds(bots, lambda slot: None if slot.tie is None else winners.get(slot.tie)))
