"""Plays like `saver`, and also watches the table.

A player who had to draw on hearts probably still has none, so hearts are worth playing at them again.
When someone is about to go out and points will count, it is time to get rid of the expensive cards.
"""

from collections import Counter, defaultdict

from crazy8_sdk import Action, Bot, Deal, Draw, NameSuit, Pass, Penalty, Play, View


class Tracker(Bot):
    def __init__(self) -> None:
        # Every game has its own instance, so attributes are this game's memory.
        self.suit: str | None = None
        self.lacks: dict[int, set[str | None]] = defaultdict(set)

    def watch(self, view: View) -> None:
        # `new_events` is all that has happened since we last chose, our own forced moves included.
        for event in view.new_events:
            match event:
                case Deal():
                    self.suit = event.starter.suit
                    self.lacks.clear()
                case NameSuit():
                    self.suit = event.suit
                case Play():
                    self.suit = event.suit or event.card.suit
                case Draw() | Pass():
                    # Cards just drawn may have filled any earlier gap.
                    self.lacks[event.seat] = {self.suit}
                case Penalty():
                    self.lacks[event.seat] = set()

    def choose(self, view: View) -> Action:
        self.watch(view)
        held = Counter(card.suit for card in view.hand if not view.is_wild(card))
        lacking = self.lacks[view.next_seat]
        nearly_out = any(view.counts[seat] == 1 for seat in view.opponents)
        # Between two players, a single round is simply won or lost.
        points_count = view.players > 2 or view.rules.scoring in ("winner_collects", "penalties")
        dumping = nearly_out and points_count and len(view.hand) > 2

        def merit(action: Action) -> tuple[int, bool, int, int]:
            card = action.card
            if card is None:
                return 0, False, held[action.suit], 0
            suit, points = action.suit or card.suit, view.points(card)
            return points if dumping else not view.is_wild(card), suit in lacking, held[suit], points

        return max(view.plays or view.legal, key=merit)
