"""A stored game as a sequence of steps, each with the position after it: what replays show."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from crazy8_sdk.game import log
from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.events import Event
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.shuffle import Shuffle
from crazy8_sdk.game.table import Table, table_for


class Unplayable(Exception):
    """The record asks for a move that the rules do not allow."""


@dataclass(frozen=True)
class Step:
    move: int
    """How many moves came before this one."""
    seat: int
    action: Action
    forced: bool
    events: tuple[Event, ...]
    """All that followed from it, up to the next round's deal if it ended one."""


class Story:
    """Plays a line of an export through the engine. It needs no seed: the record holds every card that was seen."""

    def __init__(self, game: Mapping[str, Any]) -> None:
        self._rounds = game["rounds"]
        self.table = table_for(Rules(**game["rules"]), len(game["seats"]))
        self.state = State(self.table, _recorded_shuffle(self.table, self._rounds))
        """The position before the next step."""
        self.opening = self._events_from(0)

    def steps(self) -> Iterator[Step]:
        state, table = self.state, self.table
        heard = 0  # where this round's deal is in the log
        while state.legal:
            playing = state.round
            action = _action(self._rounds[playing]["events"], len(state.log) - heard - 1)
            if table.action_ids.get(action) not in state.legal:
                raise Unplayable(f"move {state.moves}, {action}, is not legal")
            move, seat, forced, start = state.moves, state.seat, len(state.legal) == 1, len(state.log)
            state.step(table.action_ids[action])
            if state.round != playing:
                heard = max(at for at in range(start, len(state.log)) if state.log[at][0] & log.KIND == log.DEAL)
            yield Step(move, seat, action, forced, self._events_from(start))

    def _events_from(self, start: int) -> tuple[Event, ...]:
        return tuple(log.decode(entry, self.table.deck) for entry in self.state.log[start:])


def _action(events: list[dict[str, Any]], at: int) -> Action:
    """The move that the event at this position shows."""
    event = next((event for event in events[at : at + 2] if event["type"] != "reshuffle"), {})
    match event:
        case {"type": "play"}:
            return Action.play(event["card"], event.get("suit"), event.get("call", False))
        case {"type": "draw"}:
            return Action.draw()
        case {"type": "pass"}:
            return Action.pass_turn()
        case {"type": "penalty"}:
            return Action.take()
        case {"type": "name_suit"}:
            return Action.name_suit(event["suit"])
    raise Unplayable("the record ends before the round does")


def _recorded_shuffle(table: Table, rounds: list[dict[str, Any]]) -> Shuffle:
    """Puts the cards that the record shows on top, in the order in which they were taken."""

    def ids(names: list[str]) -> list[int]:
        return [table.deck.ids[Card.parse(name)] for name in names]

    def shuffle(cards: bytes, round_number: int, number: int) -> bytes:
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
