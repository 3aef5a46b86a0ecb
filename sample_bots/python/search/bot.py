"""Monte Carlo search over the hidden cards.

Guess the other hands, try each action in that guess, play on for a few turns, and judge the position. Repeat, and
keep the best on average. Four things make a hundred simulations enough:

- The guesses fit the history: whoever drew on hearts is given no hearts until they have drawn again.
- Every action is tried in the same guesses, so luck cancels out of the comparison.
- Simulations are short. Playing to the end adds far more noise than insight.
- After each stage the worse half of the actions is dropped, so the effort goes to the close calls.
"""

import math
from itertools import islice

from crazy8_sdk import Action, Bot, Card, Game, View

# A hand's strength, in log-odds of winning the round. The weights are a logistic regression on the positions of
# two-seat games between saver-like players. Most things matter more in a small hand, so they count per card held.
LOG_SIZE, WILD, PICK_UP_CARD = -0.82, 0.24, 0.26
PER_CARD, WILD_SHARE, SUIT_SHARE, PAIR_SHARE, TEMPO_SHARE = 0.75, 2.2, -0.63, 0.53, 0.52
# For the player to move, by what they can do; and for the others, if they lack the suit to follow.
CAN_PLAY, MUST_DRAW, MUST_TAKE, MUST_USE_WILD = 0.36, -1.06, -1.29, -1.92
LACKS_SUIT = -0.69


class Search(Bot):
    simulations = 96
    """For each choice. A count and not a time, so the same seed always gives the same game."""
    depth = 3
    """How many plays follow the action that is being tried."""

    def choose(self, view: View) -> Action:
        actions = list(view.plays or view.legal)
        if len(actions) == 1:
            return actions[0]
        judge = _Judge(view)
        guesses = Game.samples(view, self.rng, assume_forced=True)
        totals, tries = dict.fromkeys(actions, 0.0), 0
        stages = math.ceil(math.log2(len(actions)))
        for _ in range(stages):
            for guess in islice(guesses, max(1, self.simulations // stages // len(actions))):
                tries += 1
                for action in actions:
                    totals[action] += self.simulate(guess.copy(), action, judge)
            actions = sorted(actions, key=lambda action: -totals[action])[: (len(actions) + 1) // 2]
        self.note(f"about {totals[actions[0]] / tries:.0%} to win the round")
        return actions[0]

    def simulate(self, game: Game, action: Action, judge: "_Judge") -> float:
        """Our chance of winning the round after `action`, in this guess."""
        round_number, plays_left = game.round, self.depth
        while True:
            game.apply(action)
            if game.over or game.round != round_number:
                return float(game.round_places[judge.seat] == 1)
            plays = game.plays
            # Stop short of a draw, which is pure luck; but let a player who can go out do so.
            if not plays or (plays_left <= 0 and game.counts[game.seat] > 1):
                return judge.chance(game, plays)
            action = plays[0] if len(plays) == 1 else judge.quick_choice(game, plays)
            plays_left -= 1


class _Judge:
    """The rules of thumb used inside simulations, set up for one position's rules."""

    def __init__(self, view: View) -> None:
        rules = view.rules
        self.seat = view.seat
        self.wilds = [{card.rank for card in view.cards if view.is_wild(card, seat)} for seat in range(view.players)]
        self.pick_ups = set(rules.pick_up) | set(rules.others_draw)
        self.tempo = set(rules.play_again)  # the ranks that give their player another turn
        if view.players == 2:
            self.tempo.update(rules.skip, rules.reverse if rules.reverse_skips_with_two else ())
        self.known: dict[tuple[int, tuple[Card, ...]], tuple[float, set[str | None]]] = {}

    def quick_choice(self, game: Game, plays: tuple[Action, ...]) -> Action:
        """Much as `saver` would play."""
        wilds = self.wilds[game.seat]
        suits = [card.suit for card in game.hand(game.seat) if card.rank not in wilds]

        def merit(play: Action) -> int:
            assert play.card
            if play.card.rank in wilds:
                return suits.count(play.suit) - 1000
            return suits.count(play.card.suit) + 2 * (play.card.rank in self.tempo)

        return max(plays, key=merit)

    def chance(self, game: Game, plays: tuple[Action, ...]) -> float:
        mover, suit, odds = game.seat, game.suit, []
        for seat in range(game.players):
            hand = game.hand(seat)
            strength, suits = self.known.get((seat, hand)) or self.weigh(seat, hand)
            if seat != mover:
                situation = 0 if suit in suits else LACKS_SUIT
            elif not plays:
                situation = MUST_TAKE if game.pick_up else MUST_DRAW
            else:
                situation = MUST_USE_WILD if all(play.suit for play in plays) else CAN_PLAY
            odds.append(math.exp(strength + situation / len(hand)))
        return odds[self.seat] / sum(odds)

    def weigh(self, seat: int, hand: tuple[Card, ...]) -> tuple[float, set[str | None]]:
        """The hand's strength, and the suits of its plain cards."""
        ranks = [card.rank for card in hand]
        plain = [card for card in hand if card.rank not in self.wilds[seat]]
        suits = {card.suit for card in plain}
        wilds, pairs = len(hand) - len(plain), len(plain) - len({card.rank for card in plain})
        tempo, pick_ups = sum(map(ranks.count, self.tempo)), sum(map(ranks.count, self.pick_ups))
        shares = PER_CARD + WILD_SHARE * wilds + SUIT_SHARE * len(suits) + PAIR_SHARE * pairs + TEMPO_SHARE * tempo
        strength = LOG_SIZE * math.log(len(hand)) + WILD * wilds + PICK_UP_CARD * pick_ups + shares / len(hand)
        self.known[seat, hand] = strength, suits
        return strength, suits
