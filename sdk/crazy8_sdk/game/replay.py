"""An exported game, played through the engine again: to check it, to show it, or to learn from it."""

from __future__ import annotations

import contextlib
import json
import random
from collections.abc import Collection, Generator, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

from crazy8_sdk.game import events, log
from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.cards import Card, Deck
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.exported import EXPORT_FORMAT, event_json
from crazy8_sdk.game.rules import stored_rules
from crazy8_sdk.game.shuffle import SHUFFLE_VERSION, Deals, Shuffle
from crazy8_sdk.game.table import DRAW, PASS, TAKE, Table, table_for
from crazy8_sdk.game.view import View
from crazy8_sdk.game.watcher import Watcher

_PLAIN_ACTIONS = {"draw": DRAW, "pass": PASS, "penalty": TAKE}
_TYPES = ("play", "draw", "pass", "penalty", "name_suit", "reshuffle")
_FIELDS = ("type", "seat", "card", "cards", "suit", "call", "more")


class Mismatch(Exception):
    """The first thing in a game that is not as it must be."""


class Replay:
    """The record supplies the choices, and the engine everything else. Any difference raises `Mismatch`."""

    def __init__(self, game: Mapping[str, Any], table: Table, shuffle: Shuffle | None = None) -> None:
        """Without `shuffle`, the cards are those that the record shows, if the deck could have given them."""
        self.table, self._deck, self._game, self._rounds = table, table.deck, game, game["rounds"]
        self.state = State(table, shuffle or _recorded_shuffle(table, self._rounds))
        """The position before the next move."""
        self._named = _named_actions(table)
        self._read = 0  # how much of the engine's log has been compared

    def actions(self) -> Iterator[int]:
        """Each move, which the caller makes in `state` before it asks for the next."""
        for number, played in enumerate(self._rounds):
            if self._read == len(self.state.log):
                raise Mismatch(f"it goes on to round {number}, but was over by then")
            self._check_deal(number, played)
            self._check_end(number, played, (yield from self._play_round(number, played["events"])))
        if self.state.legal:
            raise Mismatch(f"it stops before round {self.state.round}, but was not over")

    def turns(self, watchers: Mapping[int, Watcher]) -> Iterator[Turn]:
        """What the watchers' seats were asked: wherever they had a choice, up to any fault of their own."""
        state, faults = self.state, {fault["seat"]: fault["move"] for fault in self._game["faults"]}
        for action in self.actions():
            seat, move = state.seat, state.moves
            if seat in watchers and len(state.legal) > 1 and move <= faults.get(seat, move):
                yield Turn(watchers[seat].view(), None if move == faults.get(seat) else self.table.actions[action])
            state.step(action)

    def _check_deal(self, number: int, played: Mapping[str, Any]) -> None:
        deal = log.decode(self.state.log[self._read], self._deck)
        assert isinstance(deal, events.Deal)
        self._read += 1
        hands = [list(map(str, hand)) for hand in deal.hands]
        facts: list[tuple[str, object, object]] = [
            ("the dealer", played["dealer"], deal.dealer),
            ("the number of hands", len(played["hands"]), len(hands)),
            ("the starter", played["starter"], str(deal.starter)),
            ("what was put back", played.get("redrawn", []), list(map(str, deal.redrawn))),
        ]
        for seat, (hand, dealt) in enumerate(zip(played["hands"], hands, strict=False)):
            if hand != dealt:
                facts += [(f"a card dealt to seat {seat}", *pair) for pair in zip(hand, dealt, strict=False)]
                facts.append((f"the hand of seat {seat}", hand, dealt))
        for what, recorded, true in facts:
            if recorded != true:
                raise Mismatch(f"round {number}: {what} is {_shown(recorded)}, but the deal gives {_shown(true)}")

    def _play_round(self, number: int, recorded: list[dict[str, Any]]) -> Generator[int, None, events.RoundEnd]:
        state, entries, deck = self.state, self.state.log, self._deck
        recorded = [event for event in recorded if event.get("type") in _TYPES]
        at, move = 0, state.moves
        while True:
            if self._read == len(entries):
                move = state.moves
                yield self._action(recorded, at)
            entry = entries[self._read]
            self._read += 1
            if entry[0] & log.KIND == log.ROUND_END:
                break
            event, expected = recorded[at] if at < len(recorded) else None, _expected(entry, deck)
            if event != expected and (event is None or _known(event) != expected):
                raise Mismatch(f"round {number}, move {move}: {_difference(event, expected)}")
            at += 1
        if at < len(recorded):
            raise Mismatch(f"round {number} ended with move {move}, but goes on with {_shown(recorded[at])}")
        end = log.decode(entry, deck)
        assert isinstance(end, events.RoundEnd)
        return end

    def _action(self, recorded: list[dict[str, Any]], at: int) -> int:
        state = self.state
        at += at < len(recorded) and recorded[at]["type"] == "reshuffle"
        if at >= len(recorded):
            raise self.at_move("the record stops, but the round was not over")
        event = recorded[at]
        try:
            action = _PLAIN_ACTIONS.get(event["type"])
            if action is None:
                flags = event.get("call") or False, event.get("more") or False
                action = self._named.get((event.get("card"), event.get("suit"), *flags))
        except TypeError:  # a list where a card belongs, say
            action = None
        if action is None or action not in state.legal:
            legal = ", ".join(str(state.table.actions[legal]) for legal in state.legal[:12])
            raise self.at_move(f"{_shown(_known(event))} is not legal; seat {state.seat} had: {legal}")
        return action

    def at_move(self, problem: str) -> Mismatch:
        return Mismatch(f"round {self.state.round}, move {self.state.moves}: {problem}")

    def _check_end(self, number: int, played: Mapping[str, Any], end: events.RoundEnd) -> None:
        if played["end"] != end.end:
            raise Mismatch(f"round {number} is said to end as {played['end'][:40]}, but ends as {end.end}")
        if played["points"] != list(end.points):
            raise Mismatch(f"round {number}: the points are {played['points']}, but the hands give {list(end.points)}")


class Turn(NamedTuple):
    view: View
    recorded: Action | None
    """`None` at the seat's fault, where the record holds the arena's move and not the bot's."""


def require_known_format(game: Mapping[str, Any]) -> None:
    if game["format"] > EXPORT_FORMAT:
        raise Mismatch(f"its record has format {game['format']}")


def table_of(game: Mapping[str, Any]) -> Table:
    """Raises `Mismatch` or `RulesError` if the record has something that only a later release knows."""
    require_known_format(game)
    table = table_for(stored_rules(game["rules"]), len(game["seats"]))
    if strange := {event["type"] for played in game["rounds"] for event in played["events"]}.difference(_TYPES):
        raise Mismatch(f"it has an event of type {min(strange)!r}")
    return table


def position(game: Mapping[str, Any], move: int | None = None) -> State:
    """The game after `move` moves, or at its end. It can be played on, with other moves than the record's."""
    with _reading(game):
        table = table_of(game)
        seeded = "seed" in game and game["shuffle"] == SHUFFLE_VERSION
        deals = Deals(game["seed"] if seeded else game["game"], game["variant"], table.players)
        shuffle = deals.shuffle(game["deal"])
        known = None if seeded else _Known(_recorded_shuffle(table, game["rounds"]), shuffle)
        replay = Replay(game, table, known.learn if known else shuffle)
        state, found = replay.state, None
        for action in replay.actions():
            if state.moves == move:
                found = state.copy()
            state.step(action)
        if game["faults"]:
            state.places = tuple(game["places"])
    if move is not None and (isinstance(move, bool) or move not in range(state.moves + 1)):
        raise ValueError(f"move must be from 0 to {state.moves}, not {move!r:.40}")
    found = found or state
    found.shuffle = known.shuffle() if known else shuffle
    return found


def decisions(game: Mapping[str, Any], seats: Collection[int] | None = None) -> Iterator[tuple[View, Action]]:
    """The choices that the bots in these seats made themselves."""
    with _reading(game):
        replay = Replay(game, table_of(game))
        table = range(replay.table.players)
        if strange := [seat for seat in seats or () if seat not in table]:
            raise ValueError(f"seat must be from 0 to {table[-1]}, not {strange[0]!r:.40}")
        watchers = {seat: Watcher(replay.state, seat) for seat in (table if seats is None else seats)}
        for view, action in replay.turns(watchers):
            if action is not None:
                yield view, action


@contextlib.contextmanager
def _reading(game: object) -> Iterator[None]:
    """For records that a user supplies, which nothing has checked."""
    if not isinstance(game, Mapping):
        raise TypeError(f"a record is a dict from Tournament.records() or Client.game(), not {game!r:.60}")
    try:
        yield
    except Mismatch as mismatch:
        raise ValueError(f"this record was altered, or needs a newer release of crazy8-arena: {mismatch}") from None
    except KeyError as missing:
        raise ValueError(f"this is not the record of a game: it lacks the field {missing}") from None
    except (TypeError, AttributeError, IndexError) as error:
        raise ValueError(f"this is not the record of a game: a field has the wrong form ({error})") from None


class _Known:
    """The shuffles of a game whose seed is secret. Those that the record never came to are made up."""

    def __init__(self, recorded: Shuffle, otherwise: Shuffle) -> None:
        self._recorded, self._otherwise = recorded, otherwise
        self._orders: dict[tuple[bytes, int, int], bytes] = {}

    def learn(self, cards: bytes, round_number: int, number: int) -> bytes:
        order = self._orders[cards, round_number, number] = self._recorded(cards, round_number, number)
        return order

    def shuffle(self) -> Shuffle:
        """It holds no record, so a game that uses it can be pickled."""
        return partial(_known_or, self._orders, self._otherwise)


def _known_or(
    orders: Mapping[tuple[bytes, int, int], bytes], otherwise: Shuffle, cards: bytes, round_number: int, number: int
) -> bytes:
    return orders.get((cards, round_number, number)) or otherwise(cards, round_number, number)


@lru_cache(maxsize=1 << 15)
def _expected(entry: bytes, deck: Deck) -> dict[str, Any]:
    return event_json(log.decode(entry, deck))


@lru_cache(maxsize=64)
def _named_actions(table: Table) -> dict[tuple[object, ...], int]:
    """The actions that an event spells out, by its card, suit and flags."""
    return {
        (action.card and str(action.card), action.suit, action.call, action.more): number
        for action, number in table.action_ids.items()
        if action.card or action.suit
    }


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace('"', "")[:200]


def _known(event: dict[str, Any]) -> dict[str, Any]:
    """Tools that pass an export through a table fill the gaps with null or false."""
    return {name: event[name] for name in _FIELDS if event.get(name) is not None and event[name] is not False}


def _difference(event: dict[str, Any] | None, expected: dict[str, Any]) -> str:
    if event is None:
        return f"the record lacks {_shown(expected)}"
    for name, verb in (("card", "draws"), ("cards", "takes")):
        if expected["type"] != "play" and name in event and _known(event) | {name: expected.get(name)} == expected:
            return f"seat {expected['seat']} {verb} {_shown(event[name])}, but the deal gives {_shown(expected[name])}"
    return f"the record has {_shown(_known(event))}, but the rules give {_shown(expected)}"


def _recorded_shuffle(table: Table, rounds: list[dict[str, Any]]) -> Shuffle:
    """Puts the cards that the record shows on top, in the order in which they were taken."""

    def ids(names: list[str]) -> list[int]:
        return [table.deck.ids[Card.parse(name)] for name in names]

    def shuffle(cards: bytes, round_number: int, number: int) -> bytes:
        try:
            return arrange(cards, round_number, number)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Mismatch(f"round {round_number} has cards that the deck could not have given") from None

    def arrange(cards: bytes, round_number: int, number: int) -> bytes:
        played = rounds[round_number]
        turned = ids([*played.get("redrawn", ()), played["starter"]])
        last_turn = len(turned) - 1
        top = ids(_dealt(played)) if number == 0 else []
        top += turned[number : number + 1]
        if number >= last_turn:
            stock_size = len(table.pack) - sum(map(len, played["hands"])) - 1
            top += ids(_taken(played, stock_size, number - last_turn))
        rest = bytearray(cards)
        for card in top:
            rest.remove(card)
        random.Random(bytes(top)).shuffle(rest)  # for whoever plays on from the middle of the game
        return bytes(top) + rest

    return shuffle


def _dealt(played: dict[str, Any]) -> list[str]:
    hands, lead = played["hands"], played["dealer"] + 1
    in_order = hands[lead:] + hands[:lead]
    return [hand[lap] for lap in range(max(map(len, hands))) for hand in in_order if lap < len(hand)]


def _taken(played: dict[str, Any], first_size: int, stock: int) -> list[str]:
    """The cards taken from the round's stock number `stock`. A stock is only replaced once it is empty."""
    taken: list[str] = []
    starts, discards = [0, first_size], 0
    for event in played["events"]:
        if event["type"] == "play":
            discards += 1
        elif event["type"] == "reshuffle":
            starts.append(starts[-1] + discards)
            discards = 0
        elif event["type"] in ("draw", "penalty"):
            taken += event["cards"] if event["type"] == "penalty" else [event["card"]]
    return taken[starts[stock] : starts[stock + 1]]
