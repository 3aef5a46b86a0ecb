"""The built-in variants, each as its differences from `classic`."""

from typing import Any

_COLOURS: dict[str, Any] = {
    "deck": "colours",
    "hand_size": 7,
    "wild": ["wild", "wild4"],
    "skip": ["skip"],
    "reverse": ["reverse"],
    "pick_up": {"draw2": 2, "wild4": 4},
    "stack_pick_ups": False,
    "last_resort": ["wild4"],
    "draw": "one_then_play",
    "must_play": False,
    "last_card_penalty": 2,
}

_COUNTDOWN: dict[str, Any] = {"scoring": "countdown", "draw": "one_then_play"}
_SWITCH: dict[str, Any] = {
    "hand_size": 7,
    "wild": ["A"],
    "pick_up": {"2": 2},
    "skip": ["8"],
    "reverse": ["J"],
    "draw": "one_then_play",
    "action_starter": "redraw",
    "last_card_penalty": 1,
}

PRESETS: dict[str, dict[str, Any]] = {
    "classic": {},
    "basic": {"draw": "one", "must_play": False, "wild_starter": "name_suit", "last_card_penalty": 2},
    "quick": {"draw": "one_then_play"},
    "draw-three": {"draw": "up_to", "must_play": False},
    "book": {"empty_stock": "pass"},
    "action": {"skip": ["Q"], "reverse": ["A"], "pick_up": {"2": 2}},
    "strict": {"wild_must_match": True, "finish_on_wild": False},
    "points": {"scoring": "winner_collects"},
    "penalties": {"scoring": "penalties"},
    "countdown": _COUNTDOWN,
    "switch": _SWITCH,
    "mau-mau": {
        "deck": "short",
        "hand_size": 5,
        "wild": ["J"],
        "pick_up": {"7": 2},
        "skip": ["8"],
        "draw": "one_then_play",
        "wild_starter": "name_suit",
        "last_card_penalty": 2,
    },
    "last-card": {
        "hand_size": 7,
        "wild": ["A"],
        "pick_up": {"2": 2, "5": 5},
        "skip": ["10"],
        "draw": "one",
        "action_starter": "ignore",
        "last_card_penalty": 2,
    },
    "whot": {
        "deck": "whot",
        "hand_size": 6,
        "wild": ["20"],
        "play_again": ["1"],
        "pick_up": {"2": 2, "5": 3},
        "skip": ["8"],
        "others_draw": ["14"],
        "draw": "one",
        "last_card_penalty": 2,
    },
    "colours": _COLOURS,
    "colours-500": _COLOURS | {"scoring": "winner_collects", "target": 500},
    "colours-stack": _COLOURS | {"stack_pick_ups": True, "stack_with": "not_lower"},
    "countdown-action": _COUNTDOWN | {"pick_up": {"2": 2, "QS": 5}, "skip": ["J"], "multiples": True},
    "switch-jacks": {
        **_SWITCH,
        "reverse": ["K"],
        "pick_up": {"2": 2, "JC": 5, "JS": 5},
        "cancel_pick_up": ["JD", "JH"],
        "stack_with": "any",
        "multiples": True,
        "finish_on_action": False,
    },
    "pesten": {
        "jokers": 2,
        "hand_size": 7,
        "wild": ["J", "joker"],
        "pick_up": {"2": 2, "joker": 5},
        "play_again": ["7"],
        "skip": ["8"],
        "reverse": ["A"],
        "stack_with": "any",
        "draw": "one_then_play",
        "finish_on_wild": False,
        "finish_on_action": False,
        "last_card_penalty": 2,
    },
}
FIRST_PRESETS = tuple(PRESETS)[:16]
"""Those of the first release. A house rule may be older than any other, so it may have that preset's name."""


def preset_key(name: str) -> str:
    return name.strip().lower().replace("_", "-")
