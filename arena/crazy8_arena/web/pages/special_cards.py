"""The cards that a variant's page shows as examples."""

from __future__ import annotations

from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.rules import ACTION_SETTINGS, Rules, deck_of
from crazy8_sdk.game.scoring import SCORINGS

_ACTIONS: dict[str | None, str] = {
    "skip": "skips",
    "reverse": "reverses",
    "play_again": "play again",
    "others_draw": "others draw",
    "pick_up": "pick up {count}",
}


def special_cards(rules: Rules) -> list[tuple[Card, str]]:
    """One card of each rank that has a power, each single card that has one, and that power in a few words."""
    scoring, cards = SCORINGS[rules.scoring], deck_of(rules).cards
    wilds, wild = ((str(scoring.first_score),), "wild at first") if scoring.score_sets_hand else (rules.wild, "wild")

    def powers(card: Card) -> str:
        action = _ACTIONS.get(rules.action_of(card), "").format(count=rules.pick_up_of(card))
        return ", ".join(filter(None, (wild * (card.rank in wilds), action, "cancels" * rules.cancels(card))))

    settings = (wilds, *(getattr(rules, setting) for setting in ACTION_SETTINGS), rules.cancel_pick_up)
    names = dict.fromkeys(name for setting in settings for name in setting)
    shown = []
    for at, name in enumerate(names):
        # A rank is shown by a card that has no power of its own.
        fitting = [card for card in cards if name == (str(card) if str(card) in names else card.rank)]
        if fitting:
            card = fitting[(at + 2) % len(fitting)]
            shown.append((card, powers(card)))
    return shown
