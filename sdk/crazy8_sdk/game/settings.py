"""What a rule setting is, and reading its value as people write it: any case, bare numbers, one rank for a list."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar, cast, get_args, get_origin

from crazy8_sdk.game.cards import JOKER, Card, Deck
from crazy8_sdk.suggest import unknown

T = TypeVar("T")
Topic = Literal["dealing", "playing", "wilds", "drawing", "actions", "ending", "scoring"]
Words = str | Mapping[str, str]
"""One text, or for a choice one for each value. `{name}` in it stands for the value of that setting."""

_RANK_WORDS = {"ace": "a", "jack": "j", "queen": "q", "king": "k"}


class RulesError(ValueError):
    """A variant that cannot be played."""


def declare(
    default: T,
    meaning: str,
    *,
    span: tuple[int, int] | None = None,
    cards: bool = False,
    brief: Words = "",
    **sentences: Words,
) -> T:
    """A field of `Rules`, whose type says what kind of value it takes.

    `meaning` is for the manual and `span` bounds a number. With `cards`, a single card may stand in place of a rank.
    A variant that changes the setting has `brief` in its summary, and each of `sentences` in its description, under
    the `Topic` that is the keyword.
    """
    assert sentences.keys() <= set(get_args(Topic))
    about = {
        "default": default,
        "meaning": meaning,
        "span": span,
        "cards": cards,
        "brief": brief,
        "sentences": sentences,
    }
    if isinstance(default, dict):
        return cast(T, field(default_factory=default.copy, hash=False, metadata=about))
    return field(default=default, metadata=about)


def word(value: object) -> str:
    return str(value).strip().lower().replace("-", "_")


class Setting(NamedTuple):
    """A flag, a choice of words, a number, a list of ranks, or a map from ranks to numbers."""

    name: str
    type: Any
    default: Any
    meaning: str
    span: tuple[int, int] | None
    cards: bool
    brief: Words
    sentences: Mapping[str, Words]

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.type) if get_origin(self.type) is Literal else ()

    def read(self, value: object, deck: Deck) -> object:
        """The value in its one canonical form."""
        if self.type is bool:
            if word(value) not in ("true", "false"):
                raise RulesError(f"{self.name} must be true or false, not {value!r}")
            return word(value) == "true"
        if isinstance(self.default, tuple):
            listed = value if isinstance(value, list | tuple | set | frozenset) else [value]
            named = {self._rank(rank, deck) for rank in ([value] if isinstance(value, Card) else listed)}
            return tuple(sorted(named, key=_names(deck).index))
        if isinstance(self.default, dict):
            return self._counts(value, deck)
        if self.span:
            return "auto" if self.default == "auto" == word(value) else self._number(self.name, value)
        if word(value) not in self.choices:
            raise RulesError(unknown(f"{self.name} value", value, self.choices))
        return word(value)

    def _counts(self, value: object, deck: Deck) -> dict[str, int]:
        if not isinstance(value, Mapping):
            raise RulesError(f'{self.name} maps ranks to counts, like {{ "2" = 2 }}, not {value!r}')
        counts = {self._rank(rank, deck): self._number(f"{self.name} {rank}", n) for rank, n in value.items()}
        if len(counts) < len(value):
            raise RulesError(f"{self.name} gives one rank two counts in {dict(value)!r}; keep one")
        return {rank: counts[rank] for rank in sorted(counts, key=_names(deck).index)}

    def _number(self, what: str, value: object) -> int:
        assert self.span
        (low, high), text = self.span, str(value).strip().removesuffix(".0")
        if not (text.isdecimal() and len(text) < 10 and low <= int(text) <= high):
            auto = '"auto" or ' if self.default == "auto" else ""
            raise RulesError(f"{what} must be {auto}a whole number from {low} to {high}, not {value!r}")
        return int(text)

    def _rank(self, value: object, deck: Deck) -> str:
        """A rank or a card, as it is printed."""
        written = _RANK_WORDS.get(word(value), word(value))
        name = _spellings(deck).get(written)
        if name in deck.ranks or (name and self.cards):
            return str(name)
        if name:
            raise RulesError(f"{self.name} takes ranks, and not a single card such as {name}")
        if written == JOKER.rank:
            raise RulesError(
                f"{self.name} names the joker, but there are none; set jokers, on a standard or short deck"
            )
        advice = f"it has {' '.join(deck.ranks)}" + (f", and cards such as {deck.cards[0]}" if self.cards else "")
        kind = "card" if _is_card(value) else "rank"
        raise RulesError(f"{self.name} names the {kind} {value!r}, which the {deck.name} deck lacks; {advice}")


@cache
def _names(deck: Deck) -> tuple[str, ...]:
    """Ranks and then cards, in the order in which settings list them."""
    return (*deck.ranks, *(str(card) for card in deck.cards if card.suit))


@cache
def _spellings(deck: Deck) -> dict[str, str]:
    return {word(name): name for name in _names(deck)}


def _is_card(value: object) -> bool:
    """Of any deck. A card with no suit counts as a rank."""
    try:
        return Card.parse(str(value)).suit is not None
    except ValueError:
        return False
