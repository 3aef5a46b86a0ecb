"""Between game types and protocol messages."""

from __future__ import annotations

import json
from collections.abc import Iterable

from crazy8_sdk.game import events
from crazy8_sdk.game.cards import Card, Deck
from crazy8_sdk.game.events import Ending, Event
from crazy8_sdk.game.rules import FIRST_SETTINGS, SETTINGS, Rules, stored_rules
from crazy8_sdk.game.table import Table
from crazy8_sdk.game.visibility import as_seen_by
from crazy8_sdk.v1 import bot_pb2, game_pb2

PROTOCOL_VERSION = 1
ADDRESS_VARIABLE = "CRAZY8_BOT_ADDRESS"
# A bot may be paused for long between its turns, with a ping or a change of settings still unanswered.
PATIENT_OPTIONS = [("grpc.http2.ping_timeout_ms", 2**31 - 1), ("grpc.http2.settings_timeout", 2**31 - 1)]

_ENDINGS = {
    Ending.OUT: game_pb2.ENDING_OUT,
    Ending.BLOCKED: game_pb2.ENDING_BLOCKED,
    Ending.MOVE_LIMIT: game_pb2.ENDING_MOVE_LIMIT,
}
_ENDINGS_BY_NUMBER = {number: ending for ending, number in _ENDINGS.items()}


def describe_table(table: Table, seat: int) -> bot_pb2.Setup:
    """A setup that lacks only the clock and the seed."""
    deck = table.deck
    return bot_pb2.Setup(
        protocol_version=PROTOCOL_VERSION,
        rules=write_rules(table.rules),
        players=table.players,
        seat=seat,
        suits=deck.suits,
        cards=[
            game_pb2.Card(
                name=str(card),
                rank=card.rank,
                suit=suit,
                points=deck.points(card, wild=False),
                wild_points=deck.points(card, wild=True),
            )
            for card, suit in zip(deck.cards, table.suit_of, strict=True)
        ],
        actions=[
            game_pb2.Action(
                kind=game_pb2.ActionKind.Value(f"ACTION_KIND_{action.kind.name}"),
                card=deck.ids[action.card] if action.card else None,
                suit=deck.suits.index(action.suit) if action.suit else None,
                call=action.call,
                more=action.more,
            )
            for action in table.actions
        ],
    )


def write_rules(rules: Rules) -> game_pb2.Rules:
    settings = rules.to_dict()
    first = {name: settings.pop(name) for name in FIRST_SETTINGS}
    return game_pb2.Rules(**first, extra={name: json.dumps(value) for name, value in settings.items()})


def read_rules(message: game_pb2.Rules) -> Rules:
    first = {name: getattr(message, name) for name in FIRST_SETTINGS}
    lists = {name: list(value) for name, value in first.items() if isinstance(SETTINGS[name].default, tuple)}
    return stored_rules(first | lists | {name: json.loads(value) for name, value in message.extra.items()})


def write_event(event: Event, deck: Deck, seat: int) -> game_pb2.Event:
    """The event as `seat` may see it."""
    kinds = game_pb2.Event

    def ids(cards: Iterable[Card]) -> list[int]:
        return [deck.ids[card] for card in cards]

    match as_seen_by(event, seat):
        case events.Deal(dealer, counts, hands, starter, redrawn):
            own = ids(hands[seat])
            deal = kinds.Deal(dealer=dealer, counts=counts, starter=deck.ids[starter], redrawn=ids(redrawn), hand=own)
            return kinds(deal=deal)
        case events.Play(actor, card, suit, call, more):
            named = deck.suits.index(suit) if suit else None
            return kinds(play=kinds.Play(seat=actor, card=deck.ids[card], suit=named, call=call, more=more))
        case events.Draw(actor, drawn):
            return kinds(draw=kinds.Draw(seat=actor, card=deck.ids[drawn] if drawn else None))
        case events.Pass(actor):
            return kinds(passed=kinds.Pass(seat=actor))
        case events.Penalty(actor, count, cards):
            return kinds(penalty=kinds.Penalty(seat=actor, count=count, cards=ids(cards)))
        case events.NameSuit(actor, suit):
            return kinds(name_suit=kinds.NameSuit(seat=actor, suit=deck.suits.index(suit)))
        case events.Reshuffle():
            return kinds(reshuffle=kinds.Reshuffle())
        case events.RoundEnd(end, points):
            return kinds(round_end=kinds.RoundEnd(end=_ENDINGS[end], points=points))


def read_event(message: game_pb2.Event, deck: Deck, seat: int) -> Event | None:
    """The event as `seat` heard it, or `None` for a kind from a later version."""

    def cards(ids: Iterable[int]) -> tuple[Card, ...]:
        return tuple(map(deck.cards.__getitem__, ids))

    match message.WhichOneof("kind"):
        case "play":
            play = message.play
            suit = deck.suits[play.suit] if play.HasField("suit") else None
            return events.Play(play.seat, deck.cards[play.card], suit, play.call, play.more)
        case "draw":
            draw = message.draw
            return events.Draw(draw.seat, deck.cards[draw.card] if draw.HasField("card") else None)
        case "passed":
            return events.Pass(message.passed.seat)
        case "penalty":
            return events.Penalty(message.penalty.seat, message.penalty.count, cards(message.penalty.cards))
        case "name_suit":
            return events.NameSuit(message.name_suit.seat, deck.suits[message.name_suit.suit])
        case "reshuffle":
            return events.Reshuffle()
        case "deal":
            deal = message.deal
            hands = tuple(cards(deal.hand) if holder == seat else () for holder in range(len(deal.counts)))
            return events.Deal(deal.dealer, tuple(deal.counts), hands, deck.cards[deal.starter], cards(deal.redrawn))
        case "round_end":
            return events.RoundEnd(_ENDINGS_BY_NUMBER[message.round_end.end], tuple(message.round_end.points))
    return None
