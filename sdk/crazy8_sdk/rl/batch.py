"""Many games on the one engine, observed together.

Python only moves the games and gathers their bytes; NumPy does the rest for all of them at once. `observe` restates
`Encoding.observe` for arrays, and the tests hold the two equal to the bit.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crazy8_sdk.game.engine import State
from crazy8_sdk.game.shuffle import Shuffle
from crazy8_sdk.game.table import PASS
from crazy8_sdk.rl.encoding import FULL_HAND, FULL_TURN, Encoding

_FACTS = ("suit", "named", "direction", "pick_up", "drawn", "round")
_facts_of = attrgetter(*_FACTS)
_ROUND_STEP = 8  # more than any deck has suits
_NEVER = -_ROUND_STEP


class Batch:
    """A row for each game. With `skip_forced`, a move is followed by all those that leave no choice."""

    def __init__(self, encoding: Encoding, size: int, skip_forced: bool) -> None:
        self.encoding = encoding
        self.table = table = encoding._table
        self.states: list[State] = [State.__new__(State)] * size  # until they are dealt
        self._forced = 1 if skip_forced else -1  # how many actions are legal in a move that makes itself
        # The one thing observed that a state does not keep: by row and seat, the suit of its last draw or pass. The
        # round is added in, so that nothing needs clearing between rounds.
        self._drew_on = array("i", [_NEVER]) * (size * table.players)
        self._never = self._drew_on[: table.players]

        deck = table.deck
        self._in_suit = np.equal.outer(table.suit_of, range(len(deck.suits))).astype(np.float32)
        self._plain = np.array([[not wild for wild in holding.wild] for holding in table.holdings], np.float32)
        self._wild_ranks = np.array([[rank in each.wild_ranks for rank in deck.ranks] for each in table.holdings])

    def deal(self, row: int, shuffle: Shuffle) -> State:
        players = self.table.players
        self.states[row] = state = State(self.table, shuffle)
        self._drew_on[row * players : (row + 1) * players] = self._never
        if len(state.legal) == self._forced:
            self.move((row,), state.legal)
        return state

    def move(self, rows: Iterable[int], actions: Iterable[int]) -> None:
        """The caller guarantees that each action is legal."""
        states, drew_on, forced, players = self.states, self._drew_on, self._forced, self.table.players
        for row, action in zip(rows, actions, strict=True):
            state = states[row]
            while True:
                if action <= PASS:  # or DRAW
                    drew_on[row * players + state.seat] = state.round * _ROUND_STEP + state.suit
                state.step(action)
                legal = state.legal
                if len(legal) != forced:
                    break
                action = legal[0]

    def observe(self, rows: Sequence[int], seats: Sequence[int]) -> dict[str, NDArray[Any]]:
        """What each of these seats knows of its game. It is to move there, unless the game is over."""
        states = [self.states[row] for row in rows]
        return {"observation": self._vectors(states, rows, seats), "action_mask": self._masks(states)}

    def _masks(self, states: list[State]) -> NDArray[np.int8]:
        """A finished game allows a pass, so that no policy has to choose from nothing."""
        legal = [state.legal or (PASS,) for state in states]
        masks = np.zeros((len(states), len(self.encoding.actions)), np.int8)
        starts = np.arange(0, masks.size, masks.shape[1]).repeat(_integers(map(len, legal)))
        masks.ravel()[starts + _integers(chain.from_iterable(legal))] = 1
        return masks

    def _vectors(self, states: list[State], rows: Sequence[int], seats: Sequence[int]) -> NDArray[np.float32]:
        table, at, size = self.table, self.encoding.layout, len(states)
        players, suits, each = table.players, np.arange(len(table.deck.suits)), np.arange(size)
        vectors = np.zeros((size, self.encoding.size), np.float32)

        facts = _integers(chain.from_iterable(map(_facts_of, states))).reshape(size, len(_FACTS))
        suit, named, direction, pick_up, drawn, round_number = facts.T
        order = (np.array(seats)[:, None] + direction[:, None] * np.arange(players)) % players
        by_seat = each[:, None] * players + order  # into anything listed by row and seat
        counts = _integers(map(len, chain.from_iterable([state.hands for state in states])))[by_seat]
        holding: NDArray[np.intp] | int = 0
        if table.scoring.several_rounds:
            scores = _integers(chain.from_iterable([state.scores for state in states]))[by_seat]
            vectors[:, at["scores"]] = np.minimum(scores / len(table.live_scores), 1)
            holding = scores[:, 0] if table.scoring.score_sets_hand else 0

        hands = [state.hands[seat] for state, seat in zip(states, seats, strict=True)]
        self._count_cards(vectors, at["hand"], hands, counts[:, 0])
        discards = [state.discards for state in states]
        discarded = _integers(map(len, discards))
        top = self._count_cards(vectors, at["discards"], discards, discarded)[discarded.cumsum() - 1]
        plain = (vectors[:, at["hand"]] * self._plain[holding]) @ self._in_suit
        if table.has_twins:
            vectors[:, at["hand"]] /= self.encoding._copies
            vectors[:, at["discards"]] /= self.encoding._copies

        drew_on = np.frombuffer(self._drew_on, np.intc).reshape(-1, players)[np.array(rows)[:, None], order]
        drew_on = drew_on - round_number[:, None] * _ROUND_STEP
        vectors[each, at["top"].start + top.astype(np.intp)] = 1
        vectors[:, at["suit"]] = suit[:, None] == suits
        vectors[:, at["hand_suits"]] = plain / np.maximum(plain.sum(axis=1, keepdims=True), 1)
        vectors[:, at["wild_ranks"]] = self._wild_ranks[holding]
        vectors[:, at["counts"]] = np.minimum(counts / FULL_HAND, 1)
        vectors[:, at["last_card"]] = counts == 1
        vectors[:, at["drew_on"]] = (drew_on[:, :, None] == suits).reshape(size, -1)
        stock = (len(table.pack) - counts.sum(axis=1) - discarded) / len(table.pack)
        turn = named, direction < 0, pick_up / FULL_TURN, drawn / FULL_TURN, stock
        vectors[:, at["turn"]] = np.minimum(turn, 1).T
        if "played" in at:
            played = _integers(state.played for state in states)
            vectors[:, at["played"]] = np.minimum((played, played / FULL_TURN), 1).T
        return vectors

    def _count_cards(
        self, vectors: NDArray[np.float32], part: slice, piles: list[bytearray], sizes: NDArray[np.intp]
    ) -> NDArray[np.uint8]:
        """Writes how many of each card each pile has. Returns the piles' cards, end to end."""
        cards = np.frombuffer(b"".join(piles), np.uint8)
        cells = np.arange(part.start, vectors.size, vectors.shape[1]).repeat(sizes) + cards
        if self.table.has_twins:
            np.add.at(vectors.ravel(), cells, np.float32(1))
        else:
            vectors.ravel()[cells] = 1
        return cards


def _integers(values: Iterable[int]) -> NDArray[np.intp]:
    return np.fromiter(values, np.intp)
