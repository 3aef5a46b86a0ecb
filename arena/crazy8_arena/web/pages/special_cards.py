"""The cards that a variant's page shows as examples."""

from __future__ import annotations

from collections import defaultdict

from crazy8_sdk.game.cards import DECKS, Card
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.game.scoring import SCORINGS


def special_cards(rules: Rules) -> list[tuple[Card, str]]:
    """One card of each rank that has a power, and that power in a few words."""
    scoring = SCORINGS[rules.scoring]
    powers = defaultdict(list)
    for ranks, power in (
        ((str(scoring.first_score),), "wild at first") if scoring.score_sets_hand else (rules.wild, "wild"),
        (rules.skip, "skips"),
        (rules.reverse, "reverses"),
        (rules.play_again, "play again"),
        (rules.others_draw, "others draw"),
        *(((rank,), f"pick up {count}") for rank, count in rules.pick_up.items()),
    ):
        for rank in ranks:
            powers[rank].append(power)
    shown = []
    for at, (rank, its) in enumerate(powers.items()):
        cards = [card for card in DECKS[rules.deck].cards if card.rank == rank]
        shown.append((cards[(at + 2) % len(cards)], ", ".join(its)))
    return shown
