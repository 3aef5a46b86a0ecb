"""Where the cards that a seat cannot see may be, deduced from the round's history.

Each physical card is a token: a bit, numbered by its place in the pack. Each card in an opponent's hand is a slot: the
mask of the tokens that it could be. The stock has one mask. Invariant: the true layout is always one that the masks
allow. Where an event could have come about in several ways, masks are widened to cover them all.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.events import Deal, Draw, Event, NameSuit, Pass, Penalty, Play, Reshuffle
from crazy8_sdk.game.table import Table


class Contradiction(Exception):
    """No layout fits: an assumption was wrong, or the history was written by hand."""


def tokens_in(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


@lru_cache(maxsize=4096)
def _tokens_except(pack: bytes, cards: bytes) -> int:
    return sum(1 << token for token, card in enumerate(pack) if card not in cards)


@lru_cache(maxsize=64)
def _copies(pack: bytes) -> list[int]:
    """By card id, its tokens."""
    copies = [0] * (pack[-1] + 1)
    for token, card in enumerate(pack):
        copies[card] |= 1 << token
    return copies


class Unseen:
    """With `assume_forced`, every draw, pass and taking of a pick-up is read as the only legal action."""

    def __init__(self, table: Table, seat: int, scores: Sequence[int], assume_forced: bool = False) -> None:
        self.hidden = self.stock = (1 << len(table.pack)) - 1
        self.slots: list[list[int]] = [[] for _ in range(table.players)]
        self._table, self._seat, self._assume_forced = table, seat, assume_forced
        self._holdings = [table.holding(score) for score in scores]
        self._copies = _copies(table.pack)
        self._stock_size = 0
        self._pile: list[int] = []
        self._suit, self._named = 0, False
        self._drawing: int | None = None  # who is in mid-turn, having drawn
        self._attacker: int | None = None  # who played the pending pick-up
        self._going_on = False  # the last card was played with `more`
        self._reshuffling = False

    def see(self, cards: Iterable[Card]) -> None:
        """These cards are in no hidden place."""
        for card in cards:
            self._reveal(self._table.deck.ids[card], self.hidden)

    def after(self, events: Iterable[Event]) -> Unseen:
        """A copy that has heard these events too."""
        later = copy.copy(self)
        later.slots, later._pile = [slots.copy() for slots in self.slots], self._pile.copy()
        for event in events:
            later._hear(event)
        return later

    def _hear(self, event: Event) -> None:
        match event:
            case Play():
                self._play(event)
            case Draw():
                self._could_not_play(event.seat)
                self._take(event.seat, event.card)
                self._drawing = None if self._table.rules.draw == "one" else event.seat
            case Pass():
                self._could_not_play(event.seat)
                self._drawing = None
            case Penalty():
                self._penalty(event)
            case Reshuffle():
                self._reshuffling = True
            case NameSuit():
                self._suit, self._named = self._table.deck.suits.index(event.suit), True
            case Deal():
                self._deal(event)

    def _deal(self, deal: Deal) -> None:
        table, starter = self._table, self._table.deck.ids[deal.starter]
        self.see([*deal.hands[self._seat], deal.starter])
        dealt = self.hidden
        for card in set(deal.redrawn):
            copies = self._copies[table.deck.ids[card]] & self.hidden
            dealt ^= copies & -copies
        self.slots = [[] if seat == self._seat else [dealt] * count for seat, count in enumerate(deal.counts)]
        self._stock_size = len(table.pack) - sum(deal.counts) - 1
        self._pile, self._suit = [starter], table.suit_of[starter]
        self._attacker = deal.dealer if table.pick_up[starter] and table.starter_acts else None

    def _play(self, play: Play) -> None:
        table, card = self._table, self._table.deck.ids[play.card]
        if play.seat != self._seat:
            just_drawn = self._drawing == play.seat and table.rules.draw != "up_to"
            self._leave_hand(self.slots[play.seat], card, just_drawn)
            if card in table.last_resorts and not self._going_on:
                others = bytes(i for i, suit in enumerate(table.suit_of) if suit != self._suit) + table.last_resorts
                self._rule_out(play.seat, _tokens_except(table.pack, others))
            if play.more and len(self.slots[play.seat]) == 1:  # a missed call may yet give it another to follow with
                self.slots[play.seat][0] &= _tokens_except(table.pack, table.non_followers[card])
        self._going_on = play.more
        self._pile.append(card)
        self._named = play.suit is not None
        self._suit = table.deck.suits.index(play.suit) if play.suit else table.suit_of[card]
        self._drawing, self._attacker = None, play.seat if table.pick_up[card] else None

    def _penalty(self, penalty: Penalty) -> None:
        seat = penalty.seat
        if self._attacker not in (None, seat):
            self._attacker = None
            if self._assume_forced:
                self._had_no_play(seat, self._misfits(seat, pick_up=True))
        for index in range(penalty.count):
            self._take(seat, penalty.cards[index] if index < len(penalty.cards) else None)

    # What a draw or a pass gives away

    def _could_not_play(self, seat: int) -> None:
        table, slots = self._table, self.slots[seat]
        if not slots:
            return
        misfits = self._misfits(seat, pick_up=False)
        forced = table.rules.must_play or self._assume_forced
        if self._drawing != seat or table.rules.draw == "up_to":
            if forced:
                self._had_no_play(seat, misfits)
        elif forced or table.rules.draw == "until_playable":
            slots[-1] &= ~_tokens_except(table.pack, misfits + table.last_resorts)

    def _misfits(self, seat: int, pick_up: bool) -> bytes:
        return self._holdings[seat].misfits_on(self._pile[-1], self._suit, self._named, pick_up)

    def _had_no_play(self, seat: int, misfits: bytes) -> None:
        possible = self._holdings[seat].stuck_with(misfits, self._suit, len(self.slots[seat]))
        self._rule_out(seat, _tokens_except(self._table.pack, possible))

    def _rule_out(self, seat: int, tokens: int) -> None:
        allowed = ~tokens
        self.slots[seat] = [slot & allowed for slot in self.slots[seat]]

    # Cards changing places

    def _take(self, seat: int, card: Card | None) -> None:
        # A reshuffle is announced before a penalty, but happens only once that has emptied the old stock.
        if self._reshuffling and not self._stock_size:
            self._reshuffle()
        self._stock_size -= 1
        if seat != self._seat:
            self.slots[seat].append(self.stock)
        elif card is None:
            raise Contradiction
        else:
            self._reveal(self._table.deck.ids[card], self.stock)

    def _reshuffle(self) -> None:
        self.slots = [[slot & self.hidden for slot in slots] for slots in self.slots]
        self.stock, self._stock_size, self._reshuffling = 0, len(self._pile) - 1, False
        for card in self._pile[:-1]:
            seen = self._copies[card] & ~self.hidden
            self.stock |= seen & -seen
            self.hidden |= seen & -seen
        del self._pile[:-1]

    def _leave_hand(self, slots: list[int], card: int, just_drawn: bool) -> None:
        tokens = self._copies[card] & self.hidden
        first = len(slots) - 1 if just_drawn else 0
        sources = [index for index in range(first, len(slots)) if slots[index] & tokens]
        if not sources:
            raise Contradiction
        # If the card really left another slot, that one now stands for the slot that we drop.
        dropped = min(sources, key=lambda index: (slots[index] & self.hidden).bit_count())
        came_from = 0
        for index in sources:
            came_from |= slots[index]
            slots[index] |= slots[dropped]
        del slots[dropped]
        self._reveal(card, came_from)

    def _reveal(self, card: int, came_from: int) -> None:
        twins = self._copies[card] & self.hidden & came_from
        if not twins:
            raise Contradiction
        token = twins
        if twins.bit_count() > 1:
            # If it was really a twin, that twin now stands for the token that we drop.
            token = min((1 << twin for twin in tokens_in(twins)), key=self._freedom)
            self.slots = [[slot | twins if slot & token else slot for slot in slots] for slots in self.slots]
        self.hidden ^= token

    def _freedom(self, token: int) -> tuple[bool, int]:
        """Tokens outside the stock are dropped first, so the stock's mask never needs widening."""
        return bool(self.stock & token), sum([1 for slots in self.slots for slot in slots if slot & token])
