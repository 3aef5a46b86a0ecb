"""Sheds its most expensive card first, so that it loses by little when it loses."""

from crazy8_sdk import Action, Bot, View


class Greedy(Bot):
    def choose(self, view: View) -> Action:
        if not view.plays:
            return view.legal[0]
        # Ask the view what a card costs, and the same bot plays every deck and variant.
        costs = {play: view.points(play.card) for play in view.plays if play.card}
        highest = max(costs.values())
        return self.rng.choice([play for play, cost in costs.items() if cost == highest])
