"""A game as the replay viewer reads it. The engine supplies every position, and the narrator every line."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

from crazy8_arena.match.events import event_json
from crazy8_arena.records.narrate import ENDINGS, PAGE, RESHUFFLED, Suit, deed
from crazy8_arena.records.replay import Story
from crazy8_arena.text import printable
from crazy8_arena.web.pages.templates import fault_words
from crazy8_sdk.game import events
from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.scoring import wins
from crazy8_sdk.game.table import NO_SUIT
from crazy8_sdk.game.visibility import as_seen_by

Frame = dict[str, Any]


def replay_data(game: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    story = Story(game)
    table, frames = story.table, list(_frames(story))
    by_move = {frame["move"]: frame for frame in frames if "move" in frame}
    for note in game["notes"]:
        by_move.get(note["move"], frames[-1])["note"] = {"seat": note["seat"], "text": printable(note["text"])}
    for fault in game["faults"]:
        faults = by_move.get(fault["move"], frames[-1]).setdefault("faults", [])
        text = f"{names[fault['seat']]} {fault_words(fault['kind'])}; the arena plays its seat from here"
        faults.append({"seat": fault["seat"], "text": text})
    for number, frame in enumerate(frame for frame in frames if "end" in frame):
        frame["verdict"] = _verdict(game, names, frame, number)
    return {
        "names": list(names),
        "places": game["places"],
        "wins": wins(game["places"]),
        "deck": table.rules.deck,
        "pack": len(table.pack),
        "several_rounds": table.scoring.several_rounds,
        "goal": table.scoring.goal.format(target=table.target),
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
            yield frame | _told(step.events) | _position(state)
        else:
            at, end = closing
            frame |= _told(step.events[:at])
            if end.end == "out":
                frame["lines"][-1]["words"].append(" and is out")
            else:
                frame["lines"].append({"words": [ENDINGS[end.end].lower()]})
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
        "lines": [_line(event) for event in opening],
    } | _position(state)


def _told(happened: Sequence[events.Event]) -> Frame:
    played = {event.seat for event in happened if isinstance(event, events.Play)}
    return {"events": list(map(event_json, happened)), "lines": [_line(event, played) for event in happened]}


def _line(event: events.Event, played: Collection[int] = ()) -> Frame:
    """`veiled` stands in for `words` in another seat's view."""
    if isinstance(event, events.Reshuffle):
        return {"words": [RESHUFFLED]}
    assert not isinstance(event, events.RoundEnd)
    seat = event.dealer if isinstance(event, events.Deal) else event.seat
    words, veiled = (
        [
            {"card": str(word)} if isinstance(word, Card) else {"suit": word.name} if isinstance(word, Suit) else word
            for word in deed(seen, PAGE, missed=seat in played)
        ]
        for seen in (event, as_seen_by(event, None))
    )
    return {"seat": seat, "words": words} | ({"veiled": veiled} if veiled != words else {})


def _verdict(game: Mapping[str, Any], names: Sequence[str], frame: Frame, number: int) -> tuple[str, str]:
    """The title and the reason that close round `number`."""
    out = frame["end"] == "out"
    why = f"{names[frame['seat']]} went out" if out else ENDINGS[frame["end"]]
    if number + 1 < len(game["rounds"]):
        return f"Round {number + 1} is over", why
    winners = list(compress(names, wins(game["places"])))
    title = f"{' and '.join(winners)} win{'' if winners[1:] else 's'}" if winners else "A tie"
    if out and any(fault["seat"] == frame["seat"] for fault in game["faults"]):
        return title, f"{why}, but had a fault"
    if number:
        return title, f"with a score of {frame['scores'][game['places'].index(1)]} after {number + 1} rounds"
    return title, f"going out on move {frame['move']}" if out else why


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
