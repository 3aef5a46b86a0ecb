"""Whole games that a seat could be in, given its view."""

from __future__ import annotations

import contextlib
import random
from collections import Counter, OrderedDict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from crazy8_sdk.game.engine import State
from crazy8_sdk.game.events import Event, Pass
from crazy8_sdk.game.midround import moves_in, shuffle_from, state_at
from crazy8_sdk.game.unseen import Contradiction, Unseen, tokens_in
from crazy8_sdk.game.view import View

_STOCK = -1
_BLIND_TRIES = 4
_LONG_ROUND, _MOST_BOOKMARKS = 100, 2048


def states_behind(view: View, rng: random.Random, assume_forced: bool) -> Iterator[State]:
    """An endless series. The history is read once, so later states cost far less than the first."""
    known, layouts = _public_state(view), _layouts(view, assume_forced)
    pack = known.table.pack
    while True:
        state = known.copy()
        hands, rest = layouts.deal(rng)
        for seat, tokens in hands.items():
            state.hands[seat] = bytearray(sorted([pack[token] for token in tokens]))
        state.stock = bytearray([pack[token] for token in rest])
        if len(rest) > layouts.stock_size:  # a position written by hand may leave cards unaccounted for
            state.discards[:0] = state.stock[layouts.stock_size :]
            del state.stock[layouts.stock_size :]
        state.shuffle = shuffle_from(rng.getrandbits(64))
        yield state


def _public_state(view: View) -> State:
    table, events = view._viewpoint.table, view.round_history
    state = state_at(table, view.seat, view._facts)
    state.hands = [bytearray(view._facts.hand if seat == view.seat else ()) for seat in range(table.players)]
    state.discards = bytearray(table.deck.ids[card] for card in view.discards)
    state.round_deadline -= moves_in(events, table)
    in_hands = sum(view.counts)
    if not view.stock and (table.rules.empty_stock == "pass" or in_hands == len(table.pack) - 1):
        state.passes = len(list(takewhile(lambda event: isinstance(event, Pass), reversed(events))))
    return state


class _Bookmark(NamedTuple):
    deal: Event  # held so that its id is not reused
    read: int
    unseen: Unseen | None  # `None` after a contradiction


# A long round is read on from where the last view left off, or each move would cost more than the one before. The
# key is the id of the round's `Deal`, an object that belongs to one seat's history, which only ever grows.
_bookmarks: OrderedDict[tuple[int, bool], _Bookmark] = OrderedDict()


def _read_round(view: View, assume_forced: bool) -> Unseen:
    events = view.round_history
    key = id(events[0]), assume_forced
    mark = _bookmarks.pop(key, None)
    if mark is None or mark.read > len(events):
        mark = _Bookmark(events[0], 0, Unseen(view._viewpoint.table, view.seat, view.scores, assume_forced))
    unseen = None
    with contextlib.suppress(Contradiction):
        unseen = mark.unseen.after(events[mark.read :]) if mark.unseen else None
    if len(events) > _LONG_ROUND:
        _bookmarks[key] = _Bookmark(events[0], len(events), unseen)
        if len(_bookmarks) > _MOST_BOOKMARKS:
            _bookmarks.popitem(last=False)
    if unseen is None:
        raise Contradiction
    return unseen


def deduce(view: View, assume_forced: bool) -> Unseen:
    """Raises `Contradiction` if the history does not lead to the position."""
    table = view._viewpoint.table
    unseen = _read_round(view, assume_forced)
    cards = tuple(table.deck.cards[table.pack[token]] for token in tokens_in(unseen.hidden))
    if cards != view.unseen or any(len(unseen.slots[seat]) != view.counts[seat] for seat in view.opponents):
        raise Contradiction
    return unseen


def _layouts(view: View, assume_forced: bool) -> _Layouts:
    """From the strongest reading of the history that some layout fits."""
    for assumption in (True, False) if assume_forced else (False,):
        with contextlib.suppress(Contradiction):
            layouts = _Layouts(deduce(view, assumption), view.stock)
            layouts.deal(random.Random(0))
            return layouts
    unseen = Unseen(view._viewpoint.table, view.seat, view.scores)
    unseen.see([*view.hand, *view.discards])
    for seat in view.opponents:
        unseen.slots[seat] = [unseen.hidden] * view.counts[seat]
    return _Layouts(unseen, view.stock)


class _Layouts:
    """Random matchings of tokens to slots, the most constrained slots first.

    That is uniform when each slot's mask contains those before it, as it does for one opponent under most rules.
    """

    def __init__(self, unseen: Unseen, stock_size: int) -> None:
        self.stock_size = stock_size
        alike = Counter((slot & unseen.hidden, seat) for seat, slots in enumerate(unseen.slots) for slot in slots)
        groups = sorted(alike, key=lambda group: group[0].bit_count())
        self._seats = [seat for _, seat in groups]
        self._sizes = [alike[group] for group in groups]
        # The stock's tokens come last, where the index `_STOCK` finds them.
        self._allowed = [
            tuple(tokens_in(mask)) for mask in (*(mask for mask, _ in groups), unseen.stock & unseen.hidden)
        ]

    def deal(self, rng: random.Random) -> tuple[dict[int, list[int]], list[int]]:
        """The opponents' tokens by seat, and the stock's in a random order."""
        owners: dict[int, int] = {}
        for group, size in enumerate(self._sizes):
            for _ in range(size):
                self._fill(group, owners, rng)
        stock = [token for token in self._allowed[_STOCK] if token not in owners]
        if len(stock) < self.stock_size:
            owners.update(dict.fromkeys(stock, _STOCK))
            for _ in range(self.stock_size - len(stock)):
                self._fill(_STOCK, owners, rng)
            stock = [token for token in self._allowed[_STOCK] if owners.get(token) == _STOCK]
        hands: dict[int, list[int]] = {seat: [] for seat in self._seats}
        for token, group in owners.items():
            if group != _STOCK:
                hands[self._seats[group]].append(token)
        uniform = rng.random
        stock.sort(key=lambda _: uniform())
        return hands, stock

    def _fill(self, group: int, owners: dict[int, int], rng: random.Random) -> None:
        allowed = self._allowed[group]
        for _ in range(_BLIND_TRIES if allowed else 0):
            token = allowed[int(rng.random() * len(allowed))]
            if token not in owners:
                owners[token] = group
                return
        if not self._augment(group, owners, rng, set()):
            raise Contradiction

    def _augment(self, group: int, owners: dict[int, int], rng: random.Random, visited: set[int]) -> bool:
        """Give the group a free token, or else one whose owner can find another."""
        visited.add(group)
        allowed = self._allowed[group]
        if free := [token for token in allowed if token not in owners]:
            owners[rng.choice(free)] = group
            return True
        start = int(rng.random() * len(allowed))
        for token in allowed[start:] + allowed[:start]:
            if owners[token] not in visited and self._augment(owners[token], owners, rng, visited):
                owners[token] = group
                return True
        return False
