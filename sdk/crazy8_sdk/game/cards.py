"""Cards, and the four decks."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple


class Card(NamedTuple):
    """A rank and a suit. Some wild cards have no suit."""

    rank: str
    suit: str | None

    @staticmethod
    def parse(text: str) -> Card:
        """Read a card as it is printed, in any letter case: `10C`, `7-star`, `wild4`."""
        try:
            return _BY_NAME[text.strip().lower()]
        except KeyError:
            raise ValueError(f"{text!r} is not a card; write cards like 8H, 10C, 7-star or wild4") from None

    def __str__(self) -> str:
        if self.suit is None:
            return self.rank
        return self.rank + self.suit if len(self.suit) == 1 else f"{self.rank}-{self.suit}"

    def __repr__(self) -> str:
        return str(self)


JOKER = Card("joker", None)


class Deck:
    """One pack. A card's id is its index in `cards`; stored games hold ids, so that order is fixed."""

    def __init__(
        self,
        name: str,
        copies: Mapping[Card, int],
        values: Mapping[str, int],
        wild_value: int | None,
    ) -> None:
        self.name = name
        self.cards = tuple(copies)
        self.ids = {card: index for index, card in enumerate(self.cards)}
        self.suits = tuple(dict.fromkeys(card.suit for card in self.cards if card.suit))
        self.ranks = tuple(dict.fromkeys(card.rank for card in self.cards))
        self.ids_by_suit = {s: {i for c, i in self.ids.items() if c.suit == s} for s in (*self.suits, None)}
        self.ids_by_rank = {r: {i for c, i in self.ids.items() if c.rank == r} for r in self.ranks}
        self.pack = bytes(self.ids[card] for card, count in copies.items() for _ in range(count))
        self._values = values
        self._wild_value = wild_value

    def with_jokers(self, count: int) -> Deck:
        """They come last, so that every other card keeps its id."""
        copies = {card: self.pack.count(index) for card, index in self.ids.items()} | {JOKER: count}
        return Deck(self.name, copies, {**self._values, JOKER.rank: self._wild_value or 0}, self._wild_value)

    def points(self, card: Card, wild: bool) -> int:
        """What the card costs when it is left in a hand."""
        if wild and self._wild_value is not None and card.rank not in _COLOUR_ACTIONS:
            return self._wild_value
        value = self._values[card.rank] if card.rank in self._values else int(card.rank)
        return 2 * value if card.suit == "star" else value


def _single(ranks_by_suit: Mapping[str, str]) -> dict[Card, int]:
    return {Card(rank, suit): 1 for suit, ranks in ranks_by_suit.items() for rank in ranks.split()}


_COLOUR_ACTIONS = ("skip", "reverse", "draw2")
_WHOT_LONG = "1 2 3 4 5 7 8 10 11 12 13 14"
_WHOT_SHORT = "1 2 3 5 7 10 11 13 14"
_WHOT = {
    "circle": _WHOT_LONG,
    "triangle": _WHOT_LONG,
    "cross": _WHOT_SHORT,
    "square": _WHOT_SHORT,
    "star": "1 2 3 4 5 7 8",
}
_COLOURS = {
    Card(rank, suit): 1 if rank == "0" else 2
    for suit in ("red", "blue", "green", "yellow")
    for rank in (*"0123456789", *_COLOUR_ACTIONS)
}

DECKS = {
    deck.name: deck
    for deck in (
        Deck(
            "standard",
            _single(dict.fromkeys("CDHS", "A 2 3 4 5 6 7 8 9 10 J Q K")),
            {"A": 1, "J": 10, "Q": 10, "K": 10},
            wild_value=50,
        ),
        Deck(
            "short",
            _single(dict.fromkeys("CDHS", "7 8 9 10 J Q K A")),
            {"A": 11, "K": 4, "Q": 3, "J": 2},
            wild_value=20,
        ),
        Deck("whot", _single(_WHOT) | {Card("20", None): 5}, {}, wild_value=None),
        Deck(
            "colours",
            _COLOURS | {Card("wild", None): 4, Card("wild4", None): 4},
            dict.fromkeys(_COLOUR_ACTIONS, 20) | {"wild": 50, "wild4": 50},
            wild_value=50,
        ),
    )
}

_BY_NAME = {str(card).lower(): card for deck in DECKS.values() for card in (*deck.cards, JOKER)}


@cache
def deck_for(name: str, jokers: int) -> Deck:
    return DECKS[name].with_jokers(jokers) if jokers else DECKS[name]
