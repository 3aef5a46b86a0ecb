"""`saver` with one small change, to stand for the next version of a bot: it likes the suit last drawn on."""

from collections import Counter

from crazy8_sdk import Bot, Deal, Draw, Play


class Presser(Bot):
    suit = lacking = None

    def choose(self, view):
        for event in view.new_events:
            if isinstance(event, Deal):
                self.suit, self.lacking = event.starter.suit, None
            elif isinstance(event, Play):
                self.suit = event.suit or event.card.suit
            elif isinstance(event, Draw) and event.seat == view.next_seat:
                self.lacking = self.suit
        held = Counter(card.suit for card in view.hand if not view.is_wild(card))

        def merit(action):
            plain = action.card is not None and not view.is_wild(action.card)
            suit = action.card.suit if plain else action.suit
            return plain, held[suit] + 1.5 * (suit == self.lacking), view.points(action.card) if plain else 0

        return max(view.plays or view.legal, key=merit)
