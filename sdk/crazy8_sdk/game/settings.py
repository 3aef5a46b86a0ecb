"""Reading one setting as people write it: any letter case, bare numbers, one value for a list."""

from __future__ import annotations

from collections.abc import Mapping

from crazy8_sdk.game.cards import DECKS
from crazy8_sdk.suggest import unknown


class RulesError(ValueError):
    """A variant that cannot be played."""


CHOICES = {
    "deck": tuple(DECKS),
    "draw": ("until_playable", "one", "one_then_play", "up_to"),
    "empty_stock": ("reshuffle", "pass"),
    "wild_starter": ("redraw", "name_suit"),
    "action_starter": ("apply", "ignore", "redraw"),
    "scoring": ("single_round", "winner_collects", "penalties", "countdown"),
}
RANGES = {
    "decks": (1, 4),
    "hand_size": (1, 100),
    "draw_limit": (1, 500),
    "last_card_penalty": (0, 100),
    "target": (1, 1_000_000),
    "move_limit": (1, 20_000),
    "round_limit": (1, 1000),
}
AUTO = ("decks", "hand_size", "target")
FLAGS = ("must_play", "wild_must_match", "finish_on_wild", "reverse_skips_with_two", "stack_pick_ups")
RANK_LISTS = ("wild", "skip", "reverse", "play_again", "others_draw", "last_resort")
NAMES = (*CHOICES, *RANGES, *FLAGS, *RANK_LISTS, "pick_up")
_RANK_WORDS = {"ace": "a", "jack": "j", "queen": "q", "king": "k"}


def _word(value: object) -> str:
    return str(value).strip().lower().replace("-", "_")


def setting_name(name: str) -> str:
    if _word(name) not in NAMES:
        raise RulesError(unknown("setting", name, NAMES))
    return _word(name)


def read_setting(name: str, value: object, deck: str) -> object:
    """The setting's value in its one canonical form."""
    if name in CHOICES:
        if _word(value) not in CHOICES[name]:
            raise RulesError(unknown(f"{name} value", value, CHOICES[name]))
        return _word(value)
    if name in FLAGS:
        if _word(value) not in ("true", "false"):
            raise RulesError(f"{name} must be true or false, not {value!r}")
        return _word(value) == "true"
    if name in RANGES:
        return "auto" if name in AUTO and _word(value) == "auto" else _number(name, value, *RANGES[name])
    if name in RANK_LISTS:
        listed = value if isinstance(value, list | tuple | set | frozenset) else [value]
        return tuple(sorted({_rank(name, rank, deck) for rank in listed}, key=DECKS[deck].ranks.index))
    if not isinstance(value, Mapping):
        raise RulesError(f'pick_up maps ranks to counts, like {{ "2" = 2 }}, not {value!r}')
    counts = {_rank(name, rank, deck): _number(f"pick_up {rank}", n, 1, 100) for rank, n in value.items()}
    if len(counts) < len(value):
        raise RulesError(f"pick_up gives one rank two counts in {dict(value)!r}; keep one")
    return {rank: counts[rank] for rank in DECKS[deck].ranks if rank in counts}


def _number(name: str, value: object, low: int, high: int) -> int:
    text = str(value).strip().removesuffix(".0")
    if not (text.isdecimal() and len(text) < 10 and low <= int(text) <= high):
        auto = '"auto" or ' if name in AUTO else ""
        raise RulesError(f"{name} must be {auto}a whole number from {low} to {high}, not {value!r}")
    return int(text)


def _rank(name: str, value: object, deck: str) -> str:
    ranks = {rank.lower(): rank for rank in DECKS[deck].ranks}
    word = _RANK_WORDS.get(_word(value), _word(value))
    if word not in ranks:
        raise RulesError(
            f"{name} names the rank {value!r}, which the {deck} deck lacks; it has {' '.join(ranks.values())}"
        )
    return ranks[word]
