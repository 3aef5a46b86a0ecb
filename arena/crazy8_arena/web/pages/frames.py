"""A game as the replay viewer reads it. The engine supplies every position, so the browser knows no rules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from crazy8_arena.records.replay import Story
from crazy8_arena.records.write import event_json
from crazy8_arena.text import printable
from crazy8_arena.web.pages.templates import fault_words
from crazy8_sdk.game import events
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.table import NO_SUIT

Frame = dict[str, Any]


def replay_data(game: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    story = Story(game)
    table, frames = story.table, list(_frames(story))
    by_move = {frame["move"]: frame for frame in frames if "move" in frame}
    for note in game["notes"]:
        by_move.get(note["move"], frames[-1])["note"] = {"seat": note["seat"], "text": printable(note["text"])}
    for fault in game["faults"]:
        faults = by_move.get(fault["move"], frames[-1]).setdefault("faults", [])
        faults.append({"seat": fault["seat"], "text": fault_words(fault["kind"])})
    return {
        "names": list(names),
        "places": game["places"],
        "deck": table.rules.deck,
        "pack": len(table.pack),
        "scoring": table.rules.scoring,
        "target": table.target,
        "cards": {str(card): card for card in table.deck.cards},
        "frames": frames,
    }


def _frames(story: Story) -> Iterator[Frame]:
    """One for each deal and each move. A move that ends a round is shown before the next deal."""
    state = story.state
    yield _deal(story.opening, state)
    direction = state.direction
    for step in story.steps():
        frame: Frame = {"move": step.move, "seat": step.seat} | ({"forced": True} if step.forced else {})
        closing = next(((at, e) for at, e in enumerate(step.events) if isinstance(e, events.RoundEnd)), None)
        if closing is None:
            yield frame | {"events": [event_json(event) for event in step.events]} | _position(state)
        else:
            at, end = closing
            frame["events"] = [event_json(event) for event in step.events[:at]]
            yield frame | {"end": end.end, "points": end.points, "scores": state.scores, "direction": direction}
            if state.legal:
                yield _deal(step.events[at + 1 :], state)
        direction = state.direction


def _deal(opening: Sequence[events.Event], state: State) -> Frame:
    deal, *effects = opening
    assert isinstance(deal, events.Deal)
    return {
        "dealer": deal.dealer,
        "hands": [list(map(str, hand)) for hand in deal.hands],
        "starter": str(deal.starter),
        "wild": [holding.wild_ranks for holding in state.holdings],
        "scores": state.scores,
        "events": [event_json(event) for event in effects],
    } | _position(state)


def _position(state: State) -> Frame:
    table = state.table
    playable = dict.fromkeys(table.actions[action].card for action in state.legal)
    position: Frame = {"turn": state.seat, "direction": state.direction}
    position["playable"] = [str(card) for card in playable if card]
    if state.suit != NO_SUIT:
        position["suit"] = table.deck.suits[state.suit]
    if state.named:
        position["named"] = True
    if state.pick_up:
        position["owed"] = state.pick_up
    return position
