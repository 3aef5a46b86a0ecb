"""One game of an export, refereed again: its replay, and then its faults, places and length."""

from __future__ import annotations

from crazy8_arena.match.live import places_with_faults
from crazy8_arena.records.schema import GameRecord
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.replay import Mismatch, Replay
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.table import Table


def referee(game: GameRecord, table: Table) -> bytes:
    """Returns the game's record as the arena stores it."""
    deals = Deals(game["seed"], game["variant"], table.players, game["shuffle"]) if "seed" in game else None
    replay = Replay(game, table, deals.shuffle(game["deal"]) if deals else None)
    state, faults, fallen = replay.state, {fault["seat"]: fault for fault in game["faults"]}, set[int]()
    for action in replay.actions():
        # From its fault on, a seat takes the first legal action.
        if faults and (fault := faults.get(state.seat)) and state.moves >= fault["move"]:
            if (state.round, state.moves) == (fault["round"], fault["move"]) and len(state.legal) > 1:
                fallen.add(state.seat)
            if action != state.legal[0]:
                chosen, fallback = table.actions[action], table.actions[state.legal[0]]
                raise replay.at_move(f"seat {state.seat} had a fault, so its move must be {fallback}, not {chosen}")
        state.step(action)
    if len(faults) < len(game["faults"]):
        raise Mismatch("a seat has two faults")
    _check_faults(game, state, fallen)
    places = list(places_with_faults(state.places, faults))
    if game["places"] != places:
        raise Mismatch(f"the places are {game['places']}, but the play gives {places}")
    if game["moves"] != state.moves:
        raise Mismatch(f"it is said to have {game['moves']} moves, but has {state.moves}")
    return b"".join(state.log)


def _check_faults(game: GameRecord, state: State, fallen: set[int]) -> None:
    """A fault comes at one of the seat's choices; only a bot that has forfeited is also charged at the end."""
    for fault in game["faults"]:
        seat = fault["seat"]
        at_end = fault["kind"] == "forfeit" and (fault["round"], fault["move"]) == (state.round, state.moves)
        if seat not in fallen and not (at_end and seat < state.table.players):
            where = f"round {fault['round']}, move {fault['move']}"
            raise Mismatch(f"seat {seat} is charged with a fault at {where}, where it had no choice to make")
