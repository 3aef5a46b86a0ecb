"""A game as a notebook shows it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from crazy8_sdk.game import events
from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.narrate import ENDINGS, LISTING, RESHUFFLED, Suit, Word, deed
from crazy8_sdk.game.replay import Replay, table_of
from crazy8_sdk.game.table import NO_SUIT
from crazy8_sdk.markup import Markup, faint, joined, output, table, tag

_MOST_EVENTS = 500
_SIGNS = {
    "C": "♣",
    "D": "♦",
    "H": "♥",
    "S": "♠",
    "circle": "●",
    "triangle": "▲",
    "cross": "✚",
    "square": "■",
    "star": "★",
}
_INKS = {"D": "#c22", "H": "#c22", "red": "#c22", "blue": "#15b", "green": "#173", "yellow": "#960"}
_CARD = "display:inline-block;margin:1px;padding:0 .3em;border:1px solid #999;border-radius:4px;background-color:#fff"


def game_html(state: State, history: Sequence[events.Event], record: Mapping[str, Any] | None, followed: int) -> str:
    """`followed` is how many of the game's moves are those of the `record`."""
    players = state.table.players
    title, names, faults, moves = f"{players} players", [f"seat {seat}" for seat in range(players)], [], {}
    if record:
        title, names = f"{record['game']}: {record['variant']}, deal {record['deal']}", _names(record)
        title += f", played on from move {followed}" if state.moves > followed else ""
        faults = [fault for fault in record["faults"] if fault["move"] < followed or followed == record["moves"]]
        moves = _moves(record, followed, faults)
    return output(
        tag("div", tag("b", title), faint(f" after {state.moves} move{'' if state.moves == 1 else 's'}")),
        _position(state, names, faults),
        _listing(history, names, moves),
    )


def _names(record: Mapping[str, Any]) -> list[str]:
    seats = record["seats"]
    return [f"{name}@{v}" if seats.count(name) > 1 else name for name, v in zip(seats, record["versions"], strict=True)]


def _position(state: State, names: Sequence[str], faults: Sequence[Mapping[str, Any]]) -> Markup:
    deck = state.table.deck
    pile = ["Top card ", _word(deck.cards[state.discards[-1]])]
    if state.named and state.suit != NO_SUIT:
        pile += ", naming ", _word(Suit(deck.suits[state.suit]))
    pile.append(f", {len(state.stock)} in the stock" + (f", {state.pick_up} to pick up" if state.pick_up else ""))
    standing = [
        (f"place {state.places[seat]}" if state.places else "to move" if seat == state.seat else "")
        + "".join(f" ({fault['kind']} at move {fault['move']})" for fault in faults if fault["seat"] == seat)
        for seat in range(len(names))
    ]
    hands = [_cards(deck.cards[card] for card in hand) for hand in state.hands]
    columns: dict[str, Sequence[object]] = {"Player": names, "": standing, "Hand": hands}
    if state.table.scoring.several_rounds:
        columns["Score"] = state.scores
    seats = table(list(columns), zip(*columns.values(), strict=True), [name == "Score" for name in columns])
    legal = ", ".join(str(state.table.actions[action]) for action in state.legal)
    return joined(
        tag("div", *pile, style="margin-top:.4em"), seats, tag("div", "Legal: ", faint(legal)) if legal else ""
    )


def _moves(record: Mapping[str, Any], count: int, faults: Iterable[Mapping[str, Any]]) -> dict[int, tuple[int, str]]:
    """By the place in the history at which a move begins: its number, and any note or fault."""
    remarks = {note["move"]: note["text"] for note in record.get("notes", ())}
    remarks |= {fault["move"]: f"{fault['kind']}: the arena plays this seat from here" for fault in faults}
    replay, moves = Replay(record, table_of(record)), {}
    for number, action in zip(range(count), replay.actions(), strict=False):
        moves[len(replay.state.log)] = number, remarks.get(number, "")
        replay.state.step(action)
    return moves


def _listing(history: Sequence[events.Event], names: Sequence[str], moves: Mapping[int, tuple[int, str]]) -> Markup:
    start = max(0, len(history) - _MOST_EVENTS)
    rows = []
    for at, event in enumerate(history[start:], start):
        number, remark = moves.get(at, ("", ""))
        rows += [(number, *line, faint(remark)) for line in _lines(event, names)]
    summary = f"The last {_MOST_EVENTS} of {len(history):,} events" if start else "What has happened"
    listed = table(["Move" if moves else "", "Player", "", ""], rows, [True, False, False, False])
    return tag(
        "details",
        tag("summary", summary, style="cursor:pointer"),
        tag("div", listed, style="max-height:24em;overflow:auto"),
    )


def _lines(event: events.Event, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Who, and what they did."""
    if isinstance(event, events.RoundEnd):
        left = ", ".join(f"{name} {points}" for name, points in zip(names, event.points, strict=True))
        yield "", f"{ENDINGS[event.end]}; points left: {left}"
    elif isinstance(event, events.Reshuffle):
        yield "", RESHUFFLED
    elif isinstance(event, events.Deal):
        yield from ((names[seat], joined("is dealt ", _cards(hand))) for seat, hand in enumerate(event.hands) if hand)
        yield names[event.dealer], joined(*map(_word, deed(event, LISTING)))
    else:
        yield names[event.seat], joined(*map(_word, deed(event, LISTING)))


def _cards(cards: Iterable[Card]) -> Markup:
    return joined(*map(_word, cards))


def _word(word: Word) -> str:
    if isinstance(word, str):
        return word
    rank, suit = ("", word.name) if isinstance(word, Suit) else (word.rank, word.suit or "")
    face = rank + _SIGNS[suit] if suit in _SIGNS else f"{suit} {rank}".strip()
    return tag("span", face, style=f"{_CARD};color:{_INKS.get(suit, '#111')}")
