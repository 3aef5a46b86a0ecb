"""A game move by move, as text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from crazy8_arena.cli.render.output import Column, Format, show, show_json
from crazy8_arena.records.story import Story
from crazy8_arena.text import printable
from crazy8_sdk.client.results import Rows
from crazy8_sdk.game import events
from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.narrate import CANCELLING, ENDINGS, LISTING, RESHUFFLED, Suit, deed


@dataclass(frozen=True)
class _Row:
    move: int | None
    bot: str
    what: str
    hand: str = ""
    """What the bot held before the move."""
    remark: str = ""


def cards_text(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))


def _text(event: events.Event) -> str:
    return "".join(word.name if isinstance(word, Suit) else str(word) for word in deed(event, LISTING))


def show_replay(game: dict[str, Any], format: Format) -> None:
    if format is Format.JSON:
        show_json(game)
        return
    story = Story(game)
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
    show(
        Rows(_Row, _rows(story, game, names)),
        columns,
        format,
        f"{game['game']}: {game['variant']}, deal {game['deal']}",
    )
    if format is Format.CSV:
        return
    order = sorted(zip(game["places"], names, strict=True))
    closing = ["", "Result: " + ", ".join(f"{place}. {name}" for place, name in order)]
    for fault in game["faults"]:
        closing += ["", f"{names[fault['seat']]} is last for a fault at move {fault['move']} ({fault['kind']}).", ""]
        closing += [f"    {line}" for line in fault.get("detail", "").splitlines()]
    print(printable("\n".join(closing), lines=True))


def _rows(story: Story, game: dict[str, Any], names: Sequence[str]) -> Iterator[_Row]:
    remarks = {note["move"]: f"[note: {note['text']}]" for note in game["notes"]}
    remarks |= {fault["move"]: f"[{fault['kind']}: the arena plays this seat from here]" for fault in game["faults"]}
    for event in story.opening:
        yield from _consequence(event, names)
    hands = [bytes(hand) for hand in story.state.hands]
    owed = story.state.pick_up
    for step in story.steps():
        cancelled = owed and step.action.card and story.table.rules.cancels(step.action.card)
        own = next(event for event in step.events if not isinstance(event, events.Reshuffle))
        for event in step.events:
            if event is own:
                hand = cards_text(story.table.deck.cards[card] for card in hands[step.seat])
                what = _text(event) + (CANCELLING if cancelled else "")
                yield _Row(step.move, names[step.seat], what, hand, remarks.get(step.move, ""))
            else:
                yield from _consequence(event, names)
        hands, owed = [bytes(hand) for hand in story.state.hands], story.state.pick_up


def _consequence(event: events.Event, names: Sequence[str]) -> Iterator[_Row]:
    match event:
        case events.Deal(dealer, _, hands, _, redrawn):
            yield from (_Row(None, name, "is dealt", cards_text(hand)) for name, hand in zip(names, hands, strict=True))
            put_back = f"[{cards_text(redrawn)} put back]" if redrawn else ""
            yield _Row(None, names[dealer], _text(event), remark=put_back)
        case events.RoundEnd(end, points):
            left = ", ".join(f"{name} {count}" for name, count in zip(names, points, strict=True))
            yield _Row(None, "", ENDINGS[end], remark=f"[points left: {left}]")
        case events.Reshuffle():
            yield _Row(None, "", RESHUFFLED)
        case _:
            yield _Row(None, names[event.seat], _text(event))
