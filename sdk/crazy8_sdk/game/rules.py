"""A variant's settings. Their checks, words, wire form and table in the manual all come from these declarations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from crazy8_sdk.game.cards import DECKS, Card, Deck, deck_for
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
    skip: tuple[str, ...] = declare((), "These cost the next player a turn.", cards=True, brief="{skip} skips")
    reverse: tuple[str, ...] = declare(
        (), "These turn the direction of play round.", cards=True, brief="{reverse} reverses"
    )
    reverse_skips_with_two: bool = declare(
        True,
        "Between two players, whether a reverse gives another turn or does nothing.",
        brief="reverse does nothing with two",
    )
    play_again: tuple[str, ...] = declare(
        (), "These give their player another turn.", cards=True, brief="{play_again} plays again"
    )
    others_draw: tuple[str, ...] = declare(
        (),
        "These make everyone else draw one card, in the order of play. Nobody loses a turn.",
        cards=True,
        brief="{others_draw} makes others draw",
    )
    pick_up: Mapping[str, int] = declare(
        {}, "The next player takes that many cards and loses the turn.", span=(1, 100), cards=True
    )
    stack_pick_ups: bool = declare(
        True, "Whether the victim may play a pick-up card instead, passing the sum on.", brief="no stacking"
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
    jokers: int = declare(
        0,
        "So many cards with no suit, written `joker`, in each `standard` or `short` deck. List `joker` in `wild`.",
        span=(0, 4),
    )
    finish_on_action: bool = declare(
        True,
        "Whether a card with one of the five actions may be played as the last card of a hand.",
        brief="no finishing on an action",
        actions="A card with an action cannot be played as your last card.",
    )
    stack_with: Literal["same_rank", "any", "not_lower"] = declare(
        "same_rank",
        "Which pick-up cards pass a pick-up on: those of the top card's rank; all; or those whose count is at least "
        "the top card's.",
        brief={"any": "any pick-up stacks", "not_lower": "equal or higher pick-ups stack"},
    )
    cancel_pick_up: tuple[str, ...] = declare(
        (),
        "Against a pick-up these go on any card. Nobody takes cards, they have no action of their own that time, and "
        "the turn ends.",
        cards=True,
        brief="{cancel_pick_up} cancels a pick-up",
    )
    multiples: bool = declare(
        False,
        "Whether several cards of one rank may be played in a turn. See [Multiples](#multiples).",
        brief="several of a rank at once",
    )
    wild_on_wild: bool = declare(
        True,
        "Whether a wild may be played while the top card counts as wild. This binds stacking and cancelling too.",
        brief="no wild on a wild",
        wilds="No wild card may be played while the top card counts as wild.",
    )
    # A new setting goes last, with a default that leaves every game as it was.

    def __post_init__(self) -> None:
        self._read(("deck", "jokers"), DECKS["standard"])  # ranks are read against the deck that these make
        self._check_deck()
        self._read(SETTINGS, deck_of(self))
        self._check_actions()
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

    def action_of(self, card: Card) -> str | None:
        """The setting that gives the card its action, such as `"skip"`. A card's own action replaces its rank's."""
        for name in (str(card), card.rank):
            for setting in ACTION_SETTINGS:
                if name in getattr(self, setting):
                    return setting
        return None

    def pick_up_of(self, card: Card) -> int:
        """How many cards it makes the next player take; 0 for most."""
        if self.action_of(card) != "pick_up":
            return 0
        return self.pick_up.get(str(card)) or self.pick_up[card.rank]

    def cancels(self, card: Card) -> bool:
        """Whether it cancels a pick-up."""
        return str(card) in self.cancel_pick_up or card.rank in self.cancel_pick_up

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

    def _read(self, names: Iterable[str], deck: Deck) -> None:
        for name in names:
            object.__setattr__(self, name, SETTINGS[name].read(getattr(self, name), deck))

    def _check_deck(self) -> None:
        if self.jokers and self.deck not in ("standard", "short"):
            raise RulesError(f"jokers go only in the standard and short decks, not in the {self.deck} deck")

    def _check_actions(self) -> None:
        deck = deck_of(self)
        seen: dict[str, str] = {}
        for setting in ACTION_SETTINGS:
            for rank in getattr(self, setting):
                if seen.setdefault(rank, setting) != setting:
                    kind = "rank" if rank in deck.ranks else "card"
                    raise RulesError(f"{kind} {rank} has two actions, {seen[rank]} and {setting}; keep one")
        for card in filter(self.cancels, deck.cards if self.cancel_pick_up else ()):
            if self.pick_up_of(card):
                raise RulesError(f"{card} both cancels a pick-up and is one; list the cards of each kind singly")

    def _check_wilds(self) -> None:
        if SCORINGS[self.scoring].score_sets_hand and self.deck != "standard":
            raise RulesError(
                f"{self.scoring} needs the ranks from 8 down to the ace and no suitless cards, "
                f"so it cannot use the {self.deck} deck; use the standard deck"
            )
        if SCORINGS[self.scoring].score_sets_hand and self.jokers:
            raise RulesError(f"in {self.scoring} only a player's own number is wild, so it cannot have jokers")
        for card in deck_of(self).cards:
            if card.suit is None and card.rank not in self.wild:
                raise RulesError(f"the {self.deck} deck's {card} has no suit, so it must be listed in wild")


SETTINGS = {field.name: Setting(field.name, field.type, **field.metadata) for field in fields(Rules)}
FIRST_SETTINGS = tuple(SETTINGS)[:25]
"""Those of the first release: always written, and each a field of its own in the protocol."""


def deck_of(rules: Rules) -> Deck:
    return deck_for(rules.deck, rules.jokers)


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
