"""One game of an export, refereed again: the record supplies the choices, and the engine everything else."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any

from crazy8_arena.match.referee import places_with_faults
from crazy8_arena.records.replay import Story, Unplayable
from crazy8_arena.records.schema import FaultRecord, GameRecord, RoundRecord
from crazy8_arena.records.write import event_json
from crazy8_sdk.game import events, log
from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.cards import Deck
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import DRAW, PASS, TAKE, Table

_PLAIN_ACTIONS = {"draw": DRAW, "pass": PASS, "penalty": TAKE}
_TYPES = ("play", "draw", "pass", "penalty", "name_suit", "reshuffle")
_FIELDS = ("type", "seat", "card", "cards", "suit", "call")


class Mismatch(Exception):
    """The first thing in a game that is not as it must be."""


def referee(game: GameRecord, table: Table) -> bytes:
    """Returns the game's record as the arena stores it."""
    state = (
        State(table, Deals(game["seed"], game["variant"], table.players).shuffle(game["deal"]))
        if "seed" in game
        else _as_recorded(game, table)
    )
    _Referee(game, state).run()
    return b"".join(state.log)


def _as_recorded(game: GameRecord, table: Table) -> State:
    """Without the seed, the cards can only be shown to be ones that the deck could have given."""

    def shuffle(cards: bytes, round_number: int, number: int) -> bytes:
        try:
            return recorded(cards, round_number, number)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Mismatch(f"round {round_number} has cards that the deck could not have given") from None

    try:
        recorded = Story(game).state.shuffle
    except (ValueError, LookupError, TypeError, AttributeError, Unplayable):
        raise Mismatch("round 0 has cards that the deck could not have given") from None
    return State(table, shuffle)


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


class _Referee:
    def __init__(self, game: GameRecord, state: State) -> None:
        self._game, self._state, self._deck = game, state, state.table.deck
        self._named = _named_actions(state.table)
        self._faults = {fault["seat"]: fault for fault in game["faults"]}
        self._fallen: set[int] = set()
        self._read = 0  # how much of the engine's log has been compared

    def run(self) -> None:
        game, state = self._game, self._state
        for number, played in enumerate(game["rounds"]):
            if self._read == len(state.log):
                raise Mismatch(f"it goes on to round {number}, but was over by then")
            self._check_deal(number, played)
            self._check_end(number, played, self._play_round(number, played["events"]))
        if state.legal:
            raise Mismatch(f"it stops before round {state.round}, but was not over")
        self._check_faults()
        places = list(places_with_faults(state.places, self._faults))
        if game["places"] != places:
            raise Mismatch(f"the places are {game['places']}, but the play gives {places}")
        if game["moves"] != state.moves:
            raise Mismatch(f"it is said to have {game['moves']} moves, but has {state.moves}")

    def _check_deal(self, number: int, played: RoundRecord) -> None:
        deal = log.decode(self._state.log[self._read], self._deck)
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

    def _play_round(self, number: int, recorded: list[dict[str, Any]]) -> events.RoundEnd:
        state, entries, deck = self._state, self._state.log, self._deck
        recorded = [event for event in recorded if event.get("type") in _TYPES]
        at, move = 0, state.moves
        while True:
            if self._read == len(entries):
                move = state.moves
                state.step(self._action(recorded, at))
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
        state = self._state
        at += at < len(recorded) and recorded[at]["type"] == "reshuffle"
        if at >= len(recorded):
            raise self._at_move("the record stops, but the round was not over")
        event = recorded[at]
        try:
            action = _PLAIN_ACTIONS.get(event["type"])
            if action is None:
                action = self._named.get((event.get("card"), event.get("suit"), event.get("call") or False))
        except TypeError:  # a list where a card belongs, say
            action = None
        if action is None or action not in state.legal:
            legal = ", ".join(str(self._table_action(legal)) for legal in state.legal[:12])
            raise self._at_move(f"{_shown(_known(event))} is not legal; seat {state.seat} had: {legal}")
        if self._faults and (fault := self._faults.get(state.seat)) and state.moves >= fault["move"]:
            self._check_fallback(fault, action)
        return action

    def _table_action(self, action: int) -> Action:
        return self._state.table.actions[action]

    def _at_move(self, problem: str) -> Mismatch:
        return Mismatch(f"round {self._state.round}, move {self._state.moves}: {problem}")

    def _check_fallback(self, fault: FaultRecord, action: int) -> None:
        """From its fault on, a seat takes the first legal action."""
        state = self._state
        if (state.round, state.moves) == (fault["round"], fault["move"]) and len(state.legal) > 1:
            self._fallen.add(state.seat)
        if action != state.legal[0]:
            chosen, fallback = self._table_action(action), self._table_action(state.legal[0])
            raise self._at_move(f"seat {state.seat} had a fault, so its move must be {fallback}, not {chosen}")

    def _check_end(self, number: int, played: RoundRecord, end: events.RoundEnd) -> None:
        if played["end"] != end.end:
            raise Mismatch(f"round {number} is said to end as {played['end'][:40]}, but ends as {end.end}")
        if played["points"] != list(end.points):
            raise Mismatch(f"round {number}: the points are {played['points']}, but the hands give {list(end.points)}")

    def _check_faults(self) -> None:
        """A fault comes at one of the seat's choices; only a bot that has forfeited is also charged at the end."""
        state = self._state
        if len(self._faults) < len(self._game["faults"]):
            raise Mismatch("a seat has two faults")
        for seat, fault in self._faults.items():
            at_end = fault["kind"] == "forfeit" and (fault["round"], fault["move"]) == (state.round, state.moves)
            if seat not in self._fallen and not (at_end and seat < state.table.players):
                where = f"round {fault['round']}, move {fault['move']}"
                raise Mismatch(f"seat {seat} is charged with a fault at {where}, where it had no choice to make")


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
