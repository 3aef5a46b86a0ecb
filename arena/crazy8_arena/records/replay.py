"""An exported game, played through the engine again: to check it, or to show it."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from crazy8_arena.errors import ArenaProblem
from crazy8_arena.match.events import event_json
from crazy8_arena.records import EXPORT_FORMAT
from crazy8_sdk import RulesError
from crazy8_sdk.game import events, log
from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.cards import Card, Deck
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.rules import stored_rules
from crazy8_sdk.game.shuffle import Shuffle
from crazy8_sdk.game.table import DRAW, PASS, TAKE, Table, table_for

_PLAIN_ACTIONS = {"draw": DRAW, "pass": PASS, "penalty": TAKE}
_TYPES = ("play", "draw", "pass", "penalty", "name_suit", "reshuffle")
_FIELDS = ("type", "seat", "card", "cards", "suit", "call")


class Mismatch(Exception):
    """The first thing in a game that is not as it must be."""


@dataclass(frozen=True)
class Step:
    move: int
    """How many moves came before this one."""
    seat: int
    action: Action
    forced: bool
    events: tuple[events.Event, ...]
    """All that followed from it, up to the next round's deal if it ended one."""


class Replay:
    """The record supplies the choices, and the engine everything else. Any difference raises `Mismatch`."""

    def __init__(self, game: Mapping[str, Any], table: Table, shuffle: Shuffle | None = None) -> None:
        """Without `shuffle`, the cards are those that the record shows, if the deck could have given them."""
        self.table, self._deck, self._rounds = table, table.deck, game["rounds"]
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
            if entry[0] >= log.ROUND_END:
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
                action = self._named.get((event.get("card"), event.get("suit"), event.get("call") or False))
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


class Story(Replay):
    """A game to be shown. An arena wrote it, so whatever does not replay here comes from a later release."""

    def __init__(self, game: Mapping[str, Any]) -> None:
        require_known_format(game)
        with _blaming_release():
            super().__init__(game, table_for(stored_rules(game["rules"]), len(game["seats"])))
        if strange := {event["type"] for played in self._rounds for event in played["events"]}.difference(_TYPES):
            raise _newer(f"it has an event of type {min(strange)!r}")
        self.opening = self._events_from(0)

    def steps(self) -> Iterator[Step]:
        state = self.state
        with _blaming_release():
            for action in self.actions():
                move, seat, forced, start = state.moves, state.seat, len(state.legal) == 1, len(state.log)
                state.step(action)
                yield Step(move, seat, self.table.actions[action], forced, self._events_from(start))

    def _events_from(self, start: int) -> tuple[events.Event, ...]:
        return tuple(log.decode(entry, self._deck) for entry in self.state.log[start:])


def require_known_format(game: Mapping[str, Any]) -> None:
    if game["format"] > EXPORT_FORMAT:
        raise _newer(f"its record has format {game['format']}")


def _newer(cause: object) -> ArenaProblem:
    return ArenaProblem(f"this game comes from a newer release ({cause}); upgrade crazy8-arena")


@contextlib.contextmanager
def _blaming_release() -> Iterator[None]:
    try:
        yield
    except RulesError as error:  # `stored_rules` has said what to do
        raise ArenaProblem(str(error)) from None
    except Mismatch as mismatch:
        raise _newer(mismatch) from None


@lru_cache(maxsize=1 << 15)
def _expected(entry: bytes, deck: Deck) -> dict[str, Any]:
    return event_json(log.decode(entry, deck))


@lru_cache(maxsize=64)
def _named_actions(table: Table) -> dict[tuple[object, ...], int]:
    """The actions that an event spells out, by its card, suit and call."""
    return {
        (action.card and str(action.card), action.suit, action.call): number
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
