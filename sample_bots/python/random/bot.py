"""The smallest useful bot: a random playable card, or else whatever the rules leave."""

from crazy8_sdk import Action, Bot, View


class Random(Bot):
    def choose(self, view: View) -> Action:
        # `view.plays` are the legal actions that play a card, with "last card" called where it is due.
        # `self.rng` is seeded for this game, so a tournament can be played again exactly.
        return self.rng.choice(view.plays or view.legal)
