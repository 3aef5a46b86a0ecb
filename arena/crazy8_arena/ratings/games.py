"""One division's games in a canonical form, which no order of blocks, seats or bot indices can change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .types import Block, Bools, Ints

CHUNK = 8192
"""Games or outcomes worked on at once, so that temporary arrays stay in the processor's cache."""
_CHUNK_DEALS = 512
"""Where tables have their own deals, so few hold only a few bots, and the work on them grows as the square of that."""


@dataclass(frozen=True)
class Outcomes:
    """Distinct results, each with the number of games that ended so."""

    bots: Ints
    """Seats x outcomes, in finishing order; tied bots in order of name."""
    tied: Bools
    """Gaps x outcomes: whether a seat shares its place with the next."""
    count: Ints

    def chunks(self) -> Iterator[slice]:
        return (slice(start, start + CHUNK) for start in range(0, len(self.count), CHUNK))


@dataclass(frozen=True)
class Games:
    """The games of a division, sorted by deal. Bots are numbered by their position in `members`."""

    members: Ints
    """The caller's indices of the bots that played, in order of name."""
    faults: Ints
    outcomes: Outcomes
    outcome: Ints
    """Each game's index into `outcomes`."""
    deal: Ints
    """Each game's deal, numbered from 0 without holes."""

    def whole_deals(self) -> Iterator[tuple[Ints, Ints]]:
        """Chunks of games that split no deal, as deals (from 0 in each chunk) and outcomes."""
        firsts = sorted({*self.deal[::CHUNK].tolist(), *range(0, self.deal[-1] + 1, _CHUNK_DEALS)})
        starts = np.searchsorted(self.deal, firsts).tolist()
        for start, stop in pairwise([*starts, len(self.deal)]):
            yield self.deal[start:stop] - self.deal[start], self.outcome[start:stop]


def gather(names: Sequence[str], blocks: Sequence[Block]) -> Games:
    """Merge non-empty blocks of one variant and table size."""
    members = np.array(sorted({bot for block in blocks for bot in block.seating}, key=names.__getitem__))
    position = np.zeros(len(names), np.min_scalar_type(len(members)))
    position[members] = np.arange(len(members))
    seatings = position[np.array([block.seating for block in blocks])]
    lengths = np.array([len(block.places) for block in blocks])
    faults = np.bincount(seatings.ravel(), np.ravel([block.faults for block in blocks]), len(members))
    outcomes, outcome = _distinct(*_finishing_order(blocks, seatings.repeat(lengths, axis=0), len(members)))
    deal, outcome = np.divmod(np.sort(_deals(blocks, lengths) * len(outcome) + outcome), len(outcome))
    return Games(members, faults.astype(np.int64), outcomes, outcome, deal)


def _finishing_order(blocks: Sequence[Block], seated: Ints, size: int) -> tuple[Ints, Bools]:
    seats = seated.shape[1]
    places = np.concatenate([block.places for block in blocks])
    if places.min() < 1 or places.max() > seats:
        raise ValueError(f"places at a table of {seats} in {blocks[0].variant!r} must be from 1 to {seats}")
    keys = places.astype(np.min_scalar_type((seats + 1) * size)) * size + seated
    keys.sort(axis=1)
    places, bots = np.divmod(keys.T, size)
    return bots, places[1:] == places[:-1]


def _distinct(bots: Ints, tied: Bools) -> tuple[Outcomes, Ints]:
    """The distinct outcomes in a fixed order, and each game's index among them."""
    code: Ints = np.zeros(bots.shape[1], np.int64)
    for digits in (*bots, *tied):
        base = int(digits.max()) + 1
        if (int(code.max()) + 1) * base >= 2**63:
            code = _renumber(code)
        code *= base
        code += digits
    outcome = _renumber(code)
    count = np.bincount(outcome)
    example = np.empty_like(count)
    example[outcome] = np.arange(len(outcome))
    return Outcomes(bots.take(example, axis=1), tied.take(example, axis=1), count), outcome


def _deals(blocks: Sequence[Block], lengths: Ints) -> Ints:
    """Number each game's deal from 0, in order of deal set and then of deal."""
    starts = np.empty(len(blocks), np.int64)
    deal_set, shift, used = None, 0, 0
    for index in sorted(range(len(blocks)), key=lambda i: (blocks[i].deal_set, blocks[i].first_deal)):
        block = blocks[index]
        if block.deal_set != deal_set or block.first_deal + shift > used:
            deal_set, shift = block.deal_set, used - block.first_deal
        starts[index] = block.first_deal + shift
        used = max(used, block.first_deal + shift + len(block.places))
    first_game = lengths.cumsum() - lengths
    deals: Ints = (starts - first_game).repeat(lengths) + np.arange(lengths.sum())
    return deals


def _renumber(values: Ints) -> Ints:
    """Replace the values by 0, 1, 2... in their order."""
    order = values.argsort()
    ordered = values[order]
    numbers = np.zeros(len(values), np.int64)
    numbers[order[1:]] = (ordered[1:] != ordered[:-1]).cumsum()
    return numbers
