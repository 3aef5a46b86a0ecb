"""A variant's settings. Their checks, words, wire form and table in the manual all come from these declarations."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from crazy8_sdk.game.cards import DECKS
from crazy8_sdk.game.presets import PRESETS, preset_key
from crazy8_sdk.game.scoring import SCORINGS, ScoringName
from crazy8_sdk.game.settings import RulesError, Setting, declare, word
from crazy8_sdk.suggest import unknown

ACTION_SETTINGS = ("skip", "reverse", "play_again", "others_draw", "pick_up")


@dataclass(frozen=True)
class Rules:
    """The settings of one variant. The defaults are `classic`; invalid settings raise `RulesError`."""

    deck: Literal["standard", "short", "whot", "colours"] = declare(
        "standard", "See [Decks](#decks).", brief="{deck} deck"
    )
    decks: int | Literal["auto"] = declare(
        "auto", "Copies of it. `auto` is two for six or more players, else one; always one for `colours`.", span=(1, 4)
    )
    hand_size: int | Literal["auto"] = declare(
        "auto", "`auto` is 7 for two players and else 5.", span=(1, 100), brief="hands of {hand_size}"
    )
    wild: tuple[str, ...] = declare(("8",), "These need not match, and name the next suit.", brief="{wild} is wild")
    draw: Literal["until_playable", "one", "one_then_play", "up_to"] = declare(
        "until_playable",
        "See [Drawing](#drawing).",
        brief={"one": "draw one", "one_then_play": "draw one, then play it", "up_to": "draw up to {draw_limit}"},
    )
    draw_limit: int = declare(3, "The most cards drawn in a turn under `up_to`.", span=(1, 500))
    must_play: bool = declare(
        True, "Whether a player who can play is barred from drawing and passing.", brief="may always draw"
    )
    empty_stock: Literal["reshuffle", "pass"] = declare(
        "reshuffle",
        "When a card is needed, the discards under the top card become the stock; or the stock stays empty.",
        brief="no reshuffle",
    )
    wild_starter: Literal["redraw", "name_suit"] = declare(
        "redraw",
        "It is shuffled back and another is turned up; or the dealer names the suit.",
        brief="dealer names a wild starter's suit",
    )
    action_starter: Literal["apply", "ignore", "redraw"] = declare(
        "apply",
        "Under `apply` it acts as if the dealer had played it.",
        brief={"ignore": "action starters ignored", "redraw": "action starters redrawn"},
    )
    wild_must_match: bool = declare(
        False,
        "Whether a wild needs the suit to follow or the top card's rank. It names a suit all the same. "
        "Wilds with no suit are exempt.",
        brief="wilds must match",
    )
    finish_on_wild: bool = declare(
        True,
        "Whether a wild may be played as the last card of a hand.",
        brief="no finishing on a wild",
        wilds="A wild card cannot be played as your last card.",
    )
    skip: tuple[str, ...] = declare((), "These cost the next player a turn.", brief="{skip} skips")
    reverse: tuple[str, ...] = declare((), "These turn the direction of play round.", brief="{reverse} reverses")
    reverse_skips_with_two: bool = declare(
        True,
        "Between two players, whether a reverse gives another turn or does nothing.",
        brief="reverse does nothing with two",
    )
    play_again: tuple[str, ...] = declare((), "These give their player another turn.", brief="{play_again} plays again")
    others_draw: tuple[str, ...] = declare(
        (),
        "These make everyone else draw one card, in the order of play. Nobody loses a turn.",
        brief="{others_draw} makes others draw",
    )
    pick_up: Mapping[str, int] = declare({}, "The next player takes that many cards and loses the turn.", span=(1, 100))
    stack_pick_ups: bool = declare(
        True, "Whether the victim may play the same rank instead, passing the sum on.", brief="no stacking"
    )
    last_resort: tuple[str, ...] = declare(
        (),
        "These are playable only from a hand with no card of the suit to follow, and do not count as such cards.",
        brief="{last_resort} as a last resort",
    )
    last_card_penalty: int = declare(
        0,
        'Above 0, a play that leaves one card can be made with the call "last card", or without it at the cost of '
        "this many cards.",
        span=(0, 100),
        brief="call last card or draw {last_card_penalty}",
    )
    scoring: ScoringName = declare("single_round", "See [Scoring](#scoring).")  # noqa: RUF009 - a word is immutable
    target: int | Literal["auto"] = declare(
        "auto", "The total that ends the game. `auto` is 50 times the number of players.", span=(1, 1_000_000)
    )
    move_limit: int = declare(2000, "The most moves in a round.", span=(1, 20_000))
    round_limit: int = declare(200, "The most rounds, after which the totals decide.", span=(1, 1000))
    # A new setting goes last, with a default that leaves every game as it was.

    def __post_init__(self) -> None:
        # `deck` is the first field, so it is valid by the time ranks are read against it.
        for name, setting in SETTINGS.items():
            object.__setattr__(self, name, setting.read(getattr(self, name), self.deck))
        self._check_one_action_per_rank()
        self._check_wilds()

    @staticmethod
    def preset(name: str) -> "Rules":
        """A built-in variant, such as `classic` or `mau-mau`."""
        key = preset_key(name)
        if key not in PRESETS:
            raise RulesError(unknown("variant", name, PRESETS))
        return Rules(**PRESETS[key])

    def changed(self, /, **settings: Any) -> "Rules":
        """These rules with some settings replaced."""
        return replace(self, **{setting_name(name): value for name, value in settings.items()})

    def to_dict(self) -> dict[str, Any]:
        """The settings as plain JSON values; `Rules(**settings)` reads them back.

        One that the first release lacked is left out while it has its default, so that hashes stay as they were
        and older readers go on working.
        """
        values = {name: getattr(self, name) for name in SETTINGS}
        return {
            name: list(value) if isinstance(value, tuple) else dict(value) if isinstance(value, dict) else value
            for name, value in values.items()
            if name in FIRST_SETTINGS or value != SETTINGS[name].default
        }

    def _check_one_action_per_rank(self) -> None:
        seen: dict[str, str] = {}
        for setting in ACTION_SETTINGS:
            for rank in getattr(self, setting):
                if seen.setdefault(rank, setting) != setting:
                    raise RulesError(f"rank {rank} has two actions, {seen[rank]} and {setting}; keep one")

    def _check_wilds(self) -> None:
        if SCORINGS[self.scoring].score_sets_hand and self.deck != "standard":
            raise RulesError(
                f"{self.scoring} needs the ranks from 8 down to the ace and no suitless cards, "
                f"so it cannot use the {self.deck} deck; use the standard deck"
            )
        for card in DECKS[self.deck].cards:
            if card.suit is None and card.rank not in self.wild:
                raise RulesError(f"the {self.deck} deck's {card} has no suit, so it must be listed in wild")


SETTINGS = {field.name: Setting(field.name, field.type, **field.metadata) for field in fields(Rules)}
FIRST_SETTINGS = tuple(SETTINGS)[:25]
"""Those of the first release: always written, and each a field of its own in the protocol."""


def setting_name(name: str) -> str:
    if word(name) not in SETTINGS:
        raise RulesError(unknown("setting", name, SETTINGS))
    return word(name)


def as_rules(rules: Rules | str) -> Rules:
    """For arguments that take either rules or a preset's name."""
    if not isinstance(rules, Rules | str):
        raise RulesError(f"rules must be a Rules or the name of a preset, not {rules!r}")
    return Rules.preset(rules) if isinstance(rules, str) else rules


def stored_rules(settings: Mapping[str, Any]) -> Rules:
    """Rules that an arena wrote. It checked them, so whatever cannot be read here was added by a later release."""
    try:
        if strange := [name for name in settings if name not in SETTINGS]:
            raise RulesError(unknown("setting", strange[0], ()))
        return Rules(**settings)
    except RulesError as error:
        cause = str(error).partition("; ")[0]  # without the advice, which is for someone who mistyped
        raise RulesError(f"these rules come from a newer release ({cause}); upgrade crazy8-arena") from None
