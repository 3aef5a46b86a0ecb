"""A game rebuilt in mid-round from what a view shows, plus a guess at the hidden cards."""

from __future__ import annotations

import random
from collections.abc import Sequence
from functools import partial

from crazy8_sdk.game.engine import State
from crazy8_sdk.game.events import Deal, Event, Penalty, Play, Reshuffle
from crazy8_sdk.game.shuffle import Shuffle
from crazy8_sdk.game.table import Table
from crazy8_sdk.game.view import Facts


def shuffle_from(seed: int) -> Shuffle:
    """Keeps no state, so that copies of a game can share it and meet the same cards."""
    return partial(_shuffled, seed)


def _shuffled(seed: int, cards: bytes, round_number: int, number: int) -> bytes:
    order = bytearray(cards)
    random.Random((seed << 16 | round_number) << 24 | number).shuffle(order)
    return bytes(order)


def attacker_after(event: Event, attacker: int | None, table: Table) -> int | None:
    """Who played the pending pick-up, if there is one. A penalty of their own is for a missed call."""
    if isinstance(event, Play):
        return event.seat if table.pick_up[table.deck.ids[event.card]] else None
    if isinstance(event, Deal):
        return event.dealer if table.starter_acts and table.pick_up[table.deck.ids[event.starter]] else None
    return None if isinstance(event, Penalty) and event.seat != attacker else attacker


def moves_in(events: Sequence[Event], table: Table) -> int:
    """In one round. Of the penalties, only taking a pick-up is a move."""
    moves, attacker = 0, None
    for event in events:
        if isinstance(event, Penalty):
            moves += attacker not in (None, event.seat)
        elif not isinstance(event, Deal | Reshuffle):
            moves += 1
        attacker = attacker_after(event, attacker, table)
    return moves


def state_at(table: Table, seat: int, facts: Facts) -> State:
    """A state with the public facts and `seat` to move. The caller supplies the cards and what is legal."""
    state = State.__new__(State)
    state.table, state.seat, state.shuffle, state.shuffles = table, seat, shuffle_from(0), 0
    state.hands, state.stock, state.discards = [], bytearray(), bytearray((facts.top,))
    state.suit, state.named, state.direction = facts.suit, facts.top_is_wild, facts.direction
    state.pick_up, state.drawn, state.played, state.passes = facts.pick_up, facts.drawn, facts.played, 0
    state.dealer, state.round, state.moves = facts.dealer, facts.round, facts.move
    state.round_deadline = facts.move + table.rules.move_limit
    state.scores = tuple(facts.scores)
    state.holdings = [table.holding(score) for score in state.scores]
    state.log, state.legal, state.places = [], tuple(facts.legal), ()
    return state
