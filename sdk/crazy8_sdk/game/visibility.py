"""What a seat may see of a game: of its events, and of its present position.

Every view is made from these two functions. For speed the referee serialises turns without them, and its tests hold
what it sends equal to what they give.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from crazy8_sdk.game.events import Deal, Draw, Event, Penalty

if TYPE_CHECKING:  # most bots never load the engine
    from crazy8_sdk.game.engine import State


class Snapshot(NamedTuple):
    hand: bytes
    legal: tuple[int, ...]
    top: int
    suit: int
    top_is_wild: bool
    counts: tuple[int, ...]
    stock: int
    scores: tuple[int, ...]
    direction: int
    pick_up: int
    drawn: int
    dealer: int
    round: int
    move: int
    played: int = 0


def position_seen_by(state: State, seat: int) -> Snapshot:
    """Its own hand, and its own legal actions. Of the other hands and the stock, only the sizes."""
    return Snapshot(
        hand=bytes(state.hands[seat]),
        legal=state.legal if state.seat == seat else (),
        top=state.discards[-1],
        suit=state.suit,
        top_is_wild=state.named,
        counts=tuple(map(len, state.hands)),
        stock=len(state.stock),
        scores=state.scores,
        direction=state.direction,
        pick_up=state.pick_up,
        drawn=state.drawn,
        dealer=state.dealer,
        round=state.round,
        move=state.moves,
        played=state.played,
    )


def as_seen_by(event: Event, seat: int | None) -> Event:
    """The event without the cards that others were dealt, drew or took. `None` is an onlooker, who holds no hand."""
    match event:
        case Draw() if event.seat != seat:
            return Draw(event.seat)
        case Penalty() if event.seat != seat:
            return Penalty(event.seat, event.count)
        case Deal():
            hands = tuple(hand if holder == seat else () for holder, hand in enumerate(event.hands))
            return Deal(event.dealer, event.counts, hands, event.starter, event.redrawn)
    return event
