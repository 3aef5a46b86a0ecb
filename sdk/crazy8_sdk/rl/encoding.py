"""Views as vectors and actions as indexes, the same in training and in the arena."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from crazy8_sdk.game.actions import Action, IllegalActionError
from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.events import Deal, Draw, NameSuit, Pass, Play
from crazy8_sdk.game.rules import Rules, as_rules
from crazy8_sdk.game.table import Table, table_for
from crazy8_sdk.game.view import View

FULL_HAND = 20
FULL_TURN = 10


class Encoding:
    """For one variant and table size. Saved policies depend on the layout, so it is fixed for each `version`."""

    version = 1

    def __init__(self, rules: Rules | str = "classic", players: int = 2) -> None:
        self._table = table = table_for(as_rules(rules), players)
        cards, ranks, suits = len(table.deck.cards), len(table.deck.ranks), len(table.deck.suits)
        sizes = {
            "hand": cards,
            "discards": cards,
            "top": cards,
            "suit": suits,
            "hand_suits": suits,
            "wild_ranks": ranks,
            "counts": players,
            "last_card": players,
            "scores": players,
            "drew_on": players * suits,
            "turn": 5,
        } | ({"played": 2} if table.rules.multiples else {})
        ends = list(accumulate(sizes.values()))
        self.layout = {name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}
        """Where each part lies in an observation."""
        self.size = ends[-1]
        self.suits = table.deck.suits
        self.actions: tuple[Action, ...] = tuple(table.actions)
        """Every action of the variant, by index."""
        self._copies = np.bincount(list(table.pack)).astype(np.float32)

    @staticmethod
    def of(view: View) -> Encoding:
        """The encoding for the view's variant and table size; cheap enough to call on every move."""
        return _encoding_for(view._viewpoint.table)

    def observe(self, view: View) -> NDArray[np.float32]:
        """`size` numbers from 0 to 1. Seats are listed from the viewer on, in the present order of play."""
        self._check(view)
        table, deck, at = self._table, self._table.deck, self.layout
        seats, hand, counts, scores = (view.seat, *view.opponents), view.hand, view.counts, view.scores
        wilds = table.holding(scores[view.seat]).wild_ranks
        plain = [card.suit for card in hand if card.rank not in wilds]
        drew_on = _suits_drawn_on(view)
        vector = np.zeros(self.size, np.float32)
        vector[at["hand"]] = self._shares(hand)
        vector[at["discards"]] = self._shares(view.discards)
        vector[at["top"].start + deck.ids[view.top]] = 1
        vector[at["suit"]] = [suit == view.suit for suit in deck.suits]
        vector[at["hand_suits"]] = [plain.count(suit) / max(1, len(plain)) for suit in deck.suits]
        vector[at["wild_ranks"]] = [rank in wilds for rank in deck.ranks]
        vector[at["counts"]] = [counts[seat] / FULL_HAND for seat in seats]
        vector[at["last_card"]] = [counts[seat] == 1 for seat in seats]
        vector[at["scores"]] = [scores[seat] / len(table.live_scores) for seat in seats]
        vector[at["drew_on"]] = [drew_on.get(seat) == suit for seat in seats for suit in deck.suits]
        owed, drawn, stock = view.pick_up / FULL_TURN, view.drawn / FULL_TURN, view.stock / len(table.pack)
        vector[at["turn"]] = view.top_is_wild, view.direction < 0, owed, drawn, stock
        if table.rules.multiples:
            vector[at["played"]] = view.played > 0, view.played / FULL_TURN
        return np.minimum(vector, 1, out=vector)

    def mask(self, view: View) -> NDArray[np.int8]:
        """1 at the index of each legal action."""
        self._check(view)
        mask = np.zeros(len(self.actions), np.int8)
        mask[list(view._facts.legal)] = 1
        return mask

    def action(self, index: SupportsIndex) -> Action:
        if not (isinstance(index, SupportsIndex) and 0 <= index.__index__() < len(self.actions)):
            raise IllegalActionError(f"an action's index is from 0 to {len(self.actions) - 1}, not {index!r}")
        return self.actions[index]

    def index(self, action: Action) -> int:
        if action not in self._table.action_ids:
            raise IllegalActionError(f"this variant has no action {action!r}")
        return self._table.action_ids[action]

    def _shares(self, cards: Iterable[Card]) -> NDArray[np.floating]:
        """For each different card, the share of its copies that are among these."""
        ids = np.fromiter(map(self._table.deck.ids.__getitem__, cards), np.intp)
        return np.bincount(ids, minlength=len(self._copies)) / self._copies

    def _check(self, view: View) -> None:
        table = view._viewpoint.table
        if table is not self._table and (table.rules, table.players) != (self._table.rules, self._table.players):
            raise ValueError("this encoding is for other rules or another table size; use Encoding.of(view)")


@lru_cache(maxsize=64)
def _encoding_for(table: Table) -> Encoding:
    return Encoding(table.rules, table.players)


def _suits_drawn_on(view: View) -> dict[int, str | None]:
    """By seat, the suit to follow when it last drew or passed in this round."""
    suit, drew_on = None, {}
    for event in view.round_history:
        if isinstance(event, Play):
            suit = event.suit or event.card.suit
        elif isinstance(event, Draw | Pass):
            drew_on[event.seat] = suit
        elif isinstance(event, NameSuit):
            suit = event.suit
        elif isinstance(event, Deal):
            suit = event.starter.suit
    return drew_on
