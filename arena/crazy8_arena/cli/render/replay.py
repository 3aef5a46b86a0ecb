"""A game move by move, as text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from crazy8_arena.cli.render.output import Column, Format, show, show_json
from crazy8_arena.records.replay import Story
from crazy8_arena.text import counted, printable
from crazy8_sdk.client.results import Rows
from crazy8_sdk.game import events
from crazy8_sdk.game.cards import Card

_ENDINGS = {"out": "The round is over", "blocked": "Nobody can move", "move_limit": "The move limit is reached"}


@dataclass(frozen=True)
class Line:
    move: int | None
    bot: str
    what: str
    hand: str = ""
    """What the bot held before the move."""
    remark: str = ""


def cards_text(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))


def event_text(event: events.Event) -> str:
    """What a seat did, to follow its name."""
    match event:
        case events.Play(_, card, suit, call):
            return f"plays {card}" + (f", names {suit}" if suit else "") + (', calls "last card"' if call else "")
        case events.Draw(_, drawn):
            return f"draws {drawn or 'a card'}"
        case events.Penalty(_, count, cards):
            return f"takes {cards_text(cards) or counted(count, 'card')}"
        case events.NameSuit(_, suit):
            return f"names {suit}"
    return "passes"


def show_replay(game: dict[str, Any], format: Format) -> None:
    if format is Format.JSON:
        show_json(game)
        return
    names = [
        f"{name}@{v}" if game["seats"].count(name) > 1 else name
        for name, v in zip(game["seats"], game["versions"], strict=True)
    ]
    columns = [
        Column("Move", lambda line: "" if line.move is None else line.move, right=True),
        Column("Bot", lambda line: line.bot),
        Column("", lambda line: line.what),
        Column("Hand", lambda line: line.hand + ("  " if line.hand and line.remark else "") + line.remark),
    ]
    show(Rows(Line, _lines(game, names)), columns, format, f"{game['game']}: {game['variant']}, deal {game['deal']}")
    if format is Format.CSV:
        return
    order = sorted(zip(game["places"], names, strict=True))
    closing = ["", "Result: " + ", ".join(f"{place}. {name}" for place, name in order)]
    for fault in game["faults"]:
        closing += ["", f"{names[fault['seat']]} is last for a fault at move {fault['move']} ({fault['kind']}).", ""]
        closing += [f"    {line}" for line in fault.get("detail", "").splitlines()]
    print(printable("\n".join(closing), lines=True))


def _lines(game: dict[str, Any], names: Sequence[str]) -> Iterator[Line]:
    story = Story(game)
    remarks = {note["move"]: f"[note: {note['text']}]" for note in game["notes"]}
    remarks |= {fault["move"]: f"[{fault['kind']}: the arena plays this seat from here]" for fault in game["faults"]}
    for event in story.opening:
        yield from _consequence(event, names)
    hands = [bytes(hand) for hand in story.state.hands]
    for step in story.steps():
        own = next(event for event in step.events if not isinstance(event, events.Reshuffle))
        for event in step.events:
            if event is own:
                hand = cards_text(story.table.deck.cards[card] for card in hands[step.seat])
                yield Line(step.move, names[step.seat], event_text(event), hand, remarks.get(step.move, ""))
            else:
                yield from _consequence(event, names)
        hands = [bytes(hand) for hand in story.state.hands]


def _consequence(event: events.Event, names: Sequence[str]) -> Iterator[Line]:
    match event:
        case events.Deal(dealer, _, hands, starter, redrawn):
            yield from (Line(None, name, "is dealt", cards_text(hand)) for name, hand in zip(names, hands, strict=True))
            yield Line(
                None,
                names[dealer],
                f"turns up {starter}",
                remark=f"[{cards_text(redrawn)} put back]" if redrawn else "",
            )
        case events.RoundEnd(end, points):
            left = ", ".join(f"{name} {count}" for name, count in zip(names, points, strict=True))
            yield Line(None, "", _ENDINGS[end], remark=f"[points left: {left}]")
        case events.Reshuffle():
            yield Line(None, "", "The discards are reshuffled")
        case _:
            yield Line(None, names[event.seat], event_text(event))
