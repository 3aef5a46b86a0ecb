"""Packing matches into heats. A heat starts one process for each bot in each seat that it takes there.

What this yields is part of schedule format 2, and so is fixed. Only the limits of a new tournament may change.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from crazy8_arena.match.job import Sitting

MOST_PROCESSES = 24
MOST_GAMES = 10_000


@dataclass(frozen=True)
class HeatLimits:
    """A single match is a heat even if it passes them."""

    processes: Annotated[int, Field(ge=1, le=MOST_PROCESSES)] = MOST_PROCESSES
    games: Annotated[int, Field(ge=1, le=MOST_GAMES)] = MOST_GAMES
    games_per_start: Annotated[int, Field(ge=1)] = 125
    """A heat is halved, to feed more workers, while that leaves so many games for each process."""


def processes(sittings: Sequence[Sitting]) -> int:
    return sum(len(set(bots)) for bots in zip(*(sitting.seating for sitting in sittings), strict=True))


def pack(
    sittings: Sequence[Sitting], limits: HeatLimits, group: Callable[[int], int] = lambda bot: 0
) -> Iterator[Sequence[Sitting]]:
    """No bot may have a deal twice in one seat among the `sittings`. Bots of one `group` are kept together."""
    if len(sittings) > 1:
        own, games = processes(sittings), sum(len(sitting.deals) for sitting in sittings)
        starts, _, *halves = min(_halvings(sittings, group))
        if own > limits.processes or games > limits.games or starts == own or games >= starts * limits.games_per_start:
            for half in halves:
                yield from pack(half, limits, group)
            return
    if sittings:
        yield sittings


def _halvings(
    sittings: Sequence[Sitting], group: Callable[[int], int]
) -> Iterator[tuple[int, tuple[int, int], list[Sitting], list[Sitting]]]:
    """For each seat, by who sits there: the starts that the halves need, what settles a tie, and the halves."""
    for seat in range(len(sittings[0].seating)):
        bots = {sitting.seating[seat] for sitting in sittings}
        side = group if len(set(map(group, bots))) > 1 else int
        sides = sorted(set(map(side, bots)))
        if len(sides) > 1:
            first = {bot for bot in bots if side(bot) < sides[len(sides) // 2]}
            one = [sitting for sitting in sittings if sitting.seating[seat] in first]
            other = [sitting for sitting in sittings if sitting.seating[seat] not in first]
            yield processes(one) + processes(other), (abs(len(one) - len(other)), seat), one, other
