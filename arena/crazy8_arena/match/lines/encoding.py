"""Messages as lines of JSON."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from crazy8_arena.match.messages import Pieces
from crazy8_sdk.game import events
from crazy8_sdk.game.cards import Deck
from crazy8_sdk.game.exported import event_json
from crazy8_sdk.game.rules import FIRST_SETTINGS
from crazy8_sdk.game.table import NO_SUIT, Table
from crazy8_sdk.params import simplest
from crazy8_sdk.v1 import bot_pb2, game_pb2
from crazy8_sdk.wire import describe_table, read_rules

SEEDS = 2**53
"""A language that reads every number as a double would round a larger one."""

_encode = json.JSONEncoder(separators=(",", ":")).encode
_listed = b",".join


def _json(value: object) -> bytes:
    return _encode(value).encode()


class LinesEncoding:
    def __init__(self, table: Table, seat: int) -> None:
        setup = describe_table(table, seat)
        self._names = [card.name for card in setup.cards]
        self._card = [*map(_json, self._names)].__getitem__
        self._action = Pieces(lambda number: _json(_action_json(setup.actions[number], setup))).__getitem__
        self._deal_facts = Pieces(self._encode_deal_facts)
        self._openings: dict[int, bytes] = {}  # of the games still open, since every line repeats the seed

    @staticmethod
    def fields(values: Mapping[str, Any], deck: Deck) -> bytes:
        named = dict(values)
        if "top" in named:
            named["top"] = str(deck.cards[named["top"]])
        if "suit" in named:
            named["suit"] = _suit_name(named["suit"], deck.suits)
        return _json(named)[1:-1] + b","

    def event(self, event: events.Event) -> bytes:
        match event:
            case events.RoundEnd(end, points):
                return _json({"type": "round_end", "end": end, "points": points})
            case events.Penalty(count=count):
                return _json(event_json(event) | {"count": count})
        return _json(event_json(event))

    def deal(self, dealer: int, turned: bytes, counts: tuple[int, ...], hand: bytes) -> bytes:
        return b'{%b,"hand":[%b]}' % (self._deal_facts[dealer, turned, counts], _listed(map(self._card, hand)))

    def turn(
        self,
        game: int,
        seed: int | None,
        fields: Iterable[bytes],
        hand: bytes | bytearray,
        legal: Iterable[int],
        events: Iterable[bytes],
    ) -> bytes:
        if seed is not None:
            self._openings[game] = _opening(game, seed)
        return b'{"type":"turn",%b,"hand":[%b],%b"legal":[%b],"events":[%b]}\n' % (
            self._openings[game],
            _listed(map(self._card, hand)),
            b"".join(fields),
            _listed(map(self._action, legal)),
            _listed(events),
        )

    def game_over(self, game: int, seed: int | None, fields: bytes, events: Iterable[bytes]) -> bytes:
        known = self._openings.pop(game, b"")
        opening = known if seed is None else _opening(game, seed)
        return b'{"type":"game_over",%b,%b"events":[%b]}\n' % (opening, fields, _listed(events))

    def _encode_deal_facts(self, facts: tuple[int, bytes, tuple[int, ...]]) -> bytes:
        dealer, turned, counts = facts
        starter, *redrawn = (self._names[card] for card in turned)
        return _json({"type": "deal", "dealer": dealer, "counts": counts, "starter": starter, "redrawn": redrawn})[1:-1]


def setup_line(setup: bot_pb2.Setup) -> bytes:
    settings = read_rules(setup.rules).to_dict()
    rules = {name: settings.pop(name) for name in FIRST_SETTINGS} | {"extra": settings}
    named = {
        "rules": rules,
        "suits": list(setup.suits),
        "cards": [_plain(card) | {"suit": _suit_name(card.suit, setup.suits)} for card in setup.cards],
        "actions": [_action_json(action, setup) for action in setup.actions],
        "seed": setup.seed % SEEDS,
        "params": {name: simplest(value) for name, value in sorted(setup.params.items())},
    }
    return _json({"type": "setup"} | _plain(setup) | named) + b"\n"


def _plain(message: bot_pb2.Setup | game_pb2.Card) -> dict[str, Any]:
    return {field.name: getattr(message, field.name) for field in message.DESCRIPTOR.fields}


def _opening(game: int, seed: int) -> bytes:
    return b'"game":%d,"seed":%d' % (game, seed % SEEDS)


def _suit_name(suit: int, suits: Sequence[str]) -> str | None:
    return None if suit == NO_SUIT else suits[suit]


def _action_json(action: game_pb2.Action, setup: bot_pb2.Setup) -> dict[str, Any]:
    parts = {
        "kind": game_pb2.ActionKind.Name(action.kind).removeprefix("ACTION_KIND_").lower(),
        "card": action.HasField("card") and setup.cards[action.card].name,
        "suit": action.HasField("suit") and setup.suits[action.suit],
        "call": action.call,
        "more": action.more,
    }
    return {name: value for name, value in parts.items() if value}
