"""Measures of one seat's luck in a game, each of which has a mean of exactly zero, whoever plays.

Each is a sum over the cards taken from the stock, of

    (1 if the card is of some kind, less the share of the stock that was) x (how much the moment mattered)

Kinds and weights are worked out from the position before the card is seen, and nobody knows the stock's order. So
they may be as rough as they like: a poor one removes less luck, but cannot favour a bot. The deal itself is left
out, since both versions get the same cards and its luck would cancel.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from crazy8_arena.compare.chances import WIDTH, Chances, chances
from crazy8_arena.ratings.types import Floats
from crazy8_sdk.game.table import Effect, Table

Sets = NDArray[np.uint64]
"""Sets of cards, a bit for each id."""

_NONE = np.uint64(0)
KINDS, WEIGHTS = 21, 8
MEASURES = KINDS * WEIGHTS


def luck(table: Table, records: Sequence[bytes], seat: int) -> Floats:
    """Games x MEASURES."""
    cards, totals = _Cards(table), np.zeros((len(records), MEASURES))
    for taken in chances(table, records):
        position = _Position(table, cards, taken)
        terms = _surprise(position.kinds(), taken)[:, None] * position.weights(seat).astype(np.float32)
        starts = np.flatnonzero(np.diff(taken.game, prepend=-1))
        totals[taken.game[starts]] = np.add.reduceat(terms.reshape(MEASURES, -1), starts, axis=1).T
    return totals


def _surprise(kinds: Sets, taken: Chances) -> NDArray[np.float32]:
    came = kinds >> taken.card.astype(np.uint64) & np.uint64(1)
    layers = [_sets(taken.stock > copies) for copies in range(taken.stock.max())]
    share = sum(_count(kinds & layer) for layer in layers) / sum(map(_count, layers))
    surprise: NDArray[np.float32] = (came - share).astype(np.float32)
    return surprise


def _sets(held: NDArray[np.bool_]) -> Sets:
    return np.packbits(held.reshape(-1), bitorder="little").view("<u8").reshape(held.shape[:-1])


def _count(sets: Sets) -> NDArray[np.int64]:
    """NumPy counts bits itself only from version 2."""
    sets = sets - (sets >> np.uint64(1) & np.uint64(0x5555555555555555))
    sets = (sets & np.uint64(0x3333333333333333)) + (sets >> np.uint64(2) & np.uint64(0x3333333333333333))
    sets = (sets + (sets >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    counts: NDArray[np.int64] = (sets * np.uint64(0x0101010101010101) >> np.uint64(56)).view(np.int64)
    return counts


def _set_of(members: Iterable[object]) -> np.uint64:
    return np.uint64(sum(1 << card for card, member in zip(range(WIDTH), members, strict=False) if member))


def _sharing(hands: Sets, groups: Sets, twice: bool = False) -> Sets:
    """All the cards of each group, a suit or a rank, that the hand has a card of."""
    shared = np.zeros_like(hands)
    for group in groups:
        held = hands & group
        shared |= ((held & held - np.uint64(1) if twice else held) != 0) * group
    return shared


class _Cards:
    """A variant's cards, by what they do."""

    def __init__(self, table: Table) -> None:
        deck = table.deck
        self.suits = np.array([_set_of(card.suit == suit for card in deck.cards) for suit in deck.suits])
        self.ranks = np.array([_set_of(card.rank == rank for card in deck.cards) for rank in deck.ranks])
        self.same_rank = self.ranks[[deck.ranks.index(card.rank) for card in deck.cards]]
        self.wilds = np.array([_set_of(holding.wild) for holding in table.holdings])
        self.pick_ups = _set_of(table.pick_up)
        self.other_actions = _set_of(effect not in (Effect.NONE, Effect.PICK_UP) for effect in table.effect)
        points = table.holdings[0].points
        self.dear = _set_of(cost > np.median(points) for cost in points)


class _Position:
    """Every hand is known here, as it is to the referee. "Mine" is the taker's, and "theirs" the next player's."""

    def __init__(self, table: Table, cards: _Cards, taken: Chances) -> None:
        self._table, self._cards, self._taken = table, cards, taken
        self._wild = cards.wilds[taken.scores * table.scoring.score_sets_hand]
        self._hands = _sets(taken.hands > 0)
        self._sizes = np.einsum("rsc->rs", taken.hands).astype(np.int64) if table.has_twins else _count(self._hands)
        self._wilds = _count(self._hands & self._wild)
        rows, seat = np.arange(len(taken.seat)), taken.seat.astype(np.int64)
        self._me = rows, seat
        self._next = rows, (seat + np.where(taken.backwards, -1, 1)) % table.players

    def kinds(self) -> Sets:
        """KINDS x rows."""
        cards, taken, wild = self._cards, self._taken, self._wild[self._me]
        plain_hands = self._hands & ~self._wild
        mine, theirs = plain_hands[self._me], plain_hands[self._next]
        my_suits, their_suits = _sharing(mine, cards.suits), _sharing(theirs, cards.suits)
        my_ranks, their_ranks = _sharing(mine, cards.ranks), _sharing(theirs, cards.ranks)
        fits = cards.suits[taken.suit] | cards.same_rank[taken.top] | wild
        at_once = np.where(taken.penalty | (self._table.rules.draw == "one"), _NONE, fits)
        played, kept = at_once & ~wild, ~at_once & ~wild
        # Two moves ahead: the next player's cards that the taker could follow, and those that the taker could not.
        harmless = theirs & (my_suits | my_ranks)
        harmful = theirs & ~harmless
        return np.array(
            [
                played,
                at_once & wild,
                ~at_once & wild,
                played & ~(their_suits | their_ranks),
                played & their_ranks,
                played & _sharing(theirs, cards.suits, twice=True),
                played & (_sharing(harmless, cards.suits) | _sharing(harmless, cards.ranks)),
                played & (_sharing(harmful, cards.suits) | _sharing(harmful, cards.ranks)),
                played & my_suits,
                played & cards.pick_ups,
                played & cards.other_actions,
                kept & my_suits,
                kept & _sharing(mine, cards.suits, twice=True),
                kept & my_ranks,
                kept & their_suits,
                kept & their_ranks,
                kept & ~(their_suits | their_ranks),
                kept & fits,
                kept & cards.pick_ups,
                kept & cards.other_actions,
                kept & cards.dear,
            ]
        )

    def weights(self, seat: int) -> Floats:
        """WEIGHTS x rows: how far the taker's good fortune moves the chances of `seat`, in several kinds of moment."""
        sizes, wilds, me, following = self._sizes, self._wilds, self._me, self._next
        strength = np.exp(0.35 * wilds) / (sizes - 0.5 * wilds + 1.5)
        chance = strength / strength.sum(axis=1, keepdims=True)
        stake = chance[:, seat] * self._stakes(seat)
        mine = stake * ((me[1] == seat) - chance[me])
        theirs = stake * ((following[1] == seat) - chance[following])
        their_plain = (self._hands & ~self._wild)[following]
        my_size, their_size = np.maximum(sizes[me], 1), np.maximum(sizes[following], 1)
        return np.array(
            [
                mine,
                mine / my_size,
                mine / their_size,
                mine * (their_size == 1),
                mine * (wilds[me] > 0),
                mine * (wilds[following] > 0),
                mine * _count(_sharing(their_plain, self._cards.suits)) / len(self._table.deck.cards),
                (mine + theirs) / their_size,
            ]
        )

    def _stakes(self, seat: int) -> Floats:
        """How much this round matters in a game of several: most when the game is close and nearly over."""
        table, scores = self._table, self._taken.scores
        if not table.scoring.several_rounds:
            return np.ones(len(scores))
        # In rounds, roughly: how far each seat is ahead, and how many are still to come.
        if not table.scoring.counts_points:
            ahead, left = -scores.astype(np.float64), scores.min(axis=1).astype(np.float64)
        else:
            collects = table.scoring.highest_wins
            pot = 25.0 * (table.players - 1 if collects else 1)
            ahead, left = scores / (pot if collects else -pot), 1 + (table.target - scores.max(axis=1)) / pot
        spread = np.sqrt(left)
        odds = np.exp(1.2 * (ahead - ahead.max(axis=1, keepdims=True)) / spread[:, None])
        chance = odds[:, seat] / odds.sum(axis=1)
        stakes: Floats = 4 * chance * (1 - chance) / spread
        return stakes
