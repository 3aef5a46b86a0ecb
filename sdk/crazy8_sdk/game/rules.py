"""A variant's settings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from crazy8_sdk.game.cards import DECKS
from crazy8_sdk.game.presets import PRESETS, preset_key
from crazy8_sdk.game.settings import RulesError, read_setting, setting_name
from crazy8_sdk.suggest import unknown

ACTION_SETTINGS = ("skip", "reverse", "play_again", "others_draw", "pick_up")


@dataclass(frozen=True)
class Rules:
    """The settings of one variant. The defaults are `classic`; invalid settings raise `RulesError`."""

    deck: Literal["standard", "short", "whot", "colours"] = "standard"
    decks: int | Literal["auto"] = "auto"
    hand_size: int | Literal["auto"] = "auto"
    wild: tuple[str, ...] = ("8",)
    draw: Literal["until_playable", "one", "one_then_play", "up_to"] = "until_playable"
    draw_limit: int = 3
    must_play: bool = True
    empty_stock: Literal["reshuffle", "pass"] = "reshuffle"
    wild_starter: Literal["redraw", "name_suit"] = "redraw"
    action_starter: Literal["apply", "ignore", "redraw"] = "apply"
    wild_must_match: bool = False
    finish_on_wild: bool = True
    skip: tuple[str, ...] = ()
    reverse: tuple[str, ...] = ()
    reverse_skips_with_two: bool = True
    play_again: tuple[str, ...] = ()
    others_draw: tuple[str, ...] = ()
    pick_up: Mapping[str, int] = field(default_factory=dict, hash=False)
    stack_pick_ups: bool = True
    last_resort: tuple[str, ...] = ()
    last_card_penalty: int = 0
    scoring: Literal["single_round", "winner_collects", "penalties", "countdown"] = "single_round"
    target: int | Literal["auto"] = "auto"
    move_limit: int = 2000
    round_limit: int = 200

    def __post_init__(self) -> None:
        # `deck` is the first field, so it is valid by the time ranks are read against it.
        for setting in fields(self):
            value = read_setting(setting.name, getattr(self, setting.name), self.deck)
            object.__setattr__(self, setting.name, value)
        self._check_one_action_per_rank()
        self._check_wilds()

    @staticmethod
    def preset(name: str) -> Rules:
        """A built-in variant, such as `classic` or `mau-mau`."""
        key = preset_key(name)
        if key not in PRESETS:
            raise RulesError(unknown("variant", name, PRESETS))
        return Rules(**PRESETS[key])

    def changed(self, /, **settings: Any) -> Rules:
        """These rules with some settings replaced."""
        return replace(self, **{setting_name(name): value for name, value in settings.items()})

    def to_dict(self) -> dict[str, Any]:
        """Every setting as plain JSON values; `Rules(**settings)` reads them back."""
        settings = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        plain = {name: list(value) if isinstance(value, tuple) else value for name, value in settings.items()}
        return plain | {"pick_up": dict(self.pick_up)}

    def _check_one_action_per_rank(self) -> None:
        seen: dict[str, str] = {}
        for setting in ACTION_SETTINGS:
            for rank in getattr(self, setting):
                if seen.setdefault(rank, setting) != setting:
                    raise RulesError(f"rank {rank} has two actions, {seen[rank]} and {setting}; keep one")

    def _check_wilds(self) -> None:
        if self.scoring == "countdown" and self.deck != "standard":
            raise RulesError(
                f"countdown needs the ranks from 8 down to the ace and no suitless cards, "
                f"so it cannot use the {self.deck} deck; use the standard deck"
            )
        for card in DECKS[self.deck].cards:
            if card.suit is None and card.rank not in self.wild:
                raise RulesError(f"the {self.deck} deck's {card} has no suit, so it must be listed in wild")


def as_rules(rules: Rules | str) -> Rules:
    """For arguments that take either rules or a preset's name."""
    if not isinstance(rules, Rules | str):
        raise RulesError(f"rules must be a Rules or the name of a preset, not {rules!r}")
    return Rules.preset(rules) if isinstance(rules, str) else rules


def stored_rules(settings: Mapping[str, Any]) -> Rules:
    """Rules that an arena wrote. It checked them, so whatever cannot be read here was added by a later release."""
    known = {setting.name for setting in fields(Rules)}
    try:
        if strange := [name for name in settings if name not in known]:
            raise RulesError(unknown("setting", strange[0], ()))
        return Rules(**settings)
    except RulesError as error:
        cause = str(error).partition("; ")[0]  # without the advice, which is for someone who mistyped
        raise RulesError(f"these rules come from a newer release ({cause}); upgrade crazy8-arena") from None
