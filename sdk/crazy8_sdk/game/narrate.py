"""Events in words. Cards and suits stay apart from the text, for a terminal to colour or a page to draw."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from crazy8_sdk.game import events
from crazy8_sdk.game.cards import Card

ENDINGS = {"out": "The round is over", "blocked": "Nobody can move", "move_limit": "The move limit is reached"}
GOING_ON = " with more to come"
CANCELLING = ", which cancels the pick-up"
RESHUFFLED = "The discards are reshuffled"


class Suit(NamedTuple):
    name: str


Word = str | Card | Suit


class Voice(NamedTuple):
    """The few phrases that depend on where they are read."""

    naming: str
    calling: str
    turning: str
    one_card: str = "a card"
    no_cards: str = "0 cards"
    missing: str = ""


LISTING = Voice(", names ", ', calls "last card"', "turn{s} up ")
AT_TABLE = Voice(", naming ", ': "Last card!"', "deal{s} and turn{s} up ", one_card="1 card")
PAGE = Voice(
    " names ",
    " and calls “last card”",
    "deal{s} and turn{s} up ",
    no_cards="nothing: the stock is empty",
    missing="missed the call, ",
)


def deed(event: events.Event, voice: Voice, *, you: bool = False, missed: bool = False) -> list[Word]:
    """What a seat or the dealer did, to follow its name. `missed` marks a penalty for not calling."""
    s = "" if you else "s"
    match event:
        case events.Deal():
            return [voice.turning.format(s=s), event.starter]
        case events.Play(_, card, suit, call, more):
            naming: list[Word] = [voice.naming, Suit(suit)] if suit else []
            return [f"play{s} ", card, *naming, *([GOING_ON] if more else []), *([voice.calling] if call else [])]
        case events.Draw():
            return drawing([event], voice, you=you)
        case events.Penalty(_, count, cards):
            unseen = _counted(count) if count else voice.no_cards
            return [f"{voice.missing if missed else ''}take{s} ", *(_spaced(cards) or [unseen])]
        case events.NameSuit(_, suit):
            return [f"name{s} ", Suit(suit)]
        case events.Pass():
            return ["pass" if you else "passes"]
    raise ValueError(f"{event} is no seat's doing")


def drawing(draws: Sequence[events.Draw], voice: Voice, *, you: bool = False) -> list[Word]:
    """One seat's draws in a row."""
    unseen = _counted(len(draws)) if draws[1:] else voice.one_card
    return ["draw " if you else "draws ", *(_spaced([draw.card for draw in draws if draw.card]) or [unseen])]


def _counted(cards: int) -> str:
    return "1 card" if cards == 1 else f"{cards} cards"


def _spaced(cards: Sequence[Card]) -> list[Word]:
    words: list[Word] = []
    for card in cards:
        words += " ", card
    return words[1:]
