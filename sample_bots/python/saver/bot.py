"""Keeps its wild cards until nothing else fits, and steers the game towards its longest suit."""

from collections import Counter

from crazy8_sdk import Action, Bot, View


class Saver(Bot):
    def choose(self, view: View) -> Action:
        # Eights are not wild everywhere, so ask the view.
        held = Counter(card.suit for card in view.hand if not view.is_wild(card))

        def merit(action: Action) -> tuple[bool, int, int]:
            card = action.card
            if card is None or view.is_wild(card):
                # A wild card comes as one action for each suit that it could name.
                return False, held[action.suit], 0
            return True, held[card.suit], view.points(card)

        # Tuples compare from the left: a plain card first, then the longest suit, then the most points.
        return max(view.plays or view.legal, key=merit)
