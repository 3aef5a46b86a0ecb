"""Monte Carlo search over the hidden cards.

Guess the other hands, try each action in that guess, play on for a few turns, and judge the position. Repeat, and
keep the best on average. Four things make a hundred simulations enough:

- The guesses fit the history: whoever drew on hearts is given no hearts until they have drawn again.
- Every action is tried in the same guesses, so luck cancels out of the comparison.
- Simulations are short. Playing to the end adds far more noise than insight.
- After each stage the worse half of the actions is dropped, so the effort goes to the close calls.
"""

import math
from bisect import bisect
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from crazy8_sdk import Action, Bot, Card, Game, View

# What each feature of a seat adds to its log-odds of winning the round. Most matter more in a small hand, so there is
# a column for each size in SIZES: five for two seats, then five for more. sample_bots/fit_search.py writes them.
SIZES = (1, 2, 3, 4, 6)
WEIGHTS = {
    "size":             ( 0.85, -0.28, -0.48, -0.16,  0.08,  0.95, -0.58, -0.69,  0.00,  0.32),
    "log of size":      ( 0.00, -0.20, -0.53, -0.80, -0.88,  0.00, -0.40, -0.76, -1.29, -1.34),
    "a wild":           ( 0.76,  0.90,  0.05, -0.38, -0.22,  0.90,  0.18,  0.03, -0.02,  0.02),
    "wilds":            ( 0.76,  0.79,  1.35,  1.18,  0.75,  0.90,  1.41,  1.11,  0.78,  0.41),
    "suits":            ( 0.09, -0.32, -0.16, -0.12, -0.10,  0.05,  0.14,  0.24,  0.20,  0.19),
    "pairs":            ( 0.00,  0.22,  0.13,  0.08,  0.04,  0.00, -0.13, -0.14, -0.08, -0.07),
    "tempo":            ( 0.23,  0.31,  0.26,  0.18,  0.09,  0.15,  0.10,  0.07,  0.04,  0.01),
    "attacks":          ( 0.63,  0.46,  0.43,  0.36,  0.25,  0.44,  0.35,  0.26,  0.27,  0.14),
    "moves: takes":     (-1.93, -0.52, -0.27, -0.13, -0.08, -1.84, -0.65, -0.38, -0.29, -0.09),
    "moves: passes on": ( 0.17,  0.25,  0.33,  0.18,  0.19,  0.78,  0.42,  0.22,  0.14,  0.20),
    "moves: suit":      ( 3.75,  0.38,  0.30,  0.18,  0.12,  4.83,  0.55,  0.30,  0.19,  0.15),
    "moves: rank":      ( 2.69,  0.48,  0.37,  0.23,  0.16,  3.57,  0.71,  0.45,  0.30,  0.22),
    "moves: wild":      ( 1.33, -0.08, -0.70, -0.40, -0.32,  2.26, -0.43, -0.55, -0.38, -0.22),
    "moves: nothing":   (-1.94, -0.42, -0.15, -0.11, -0.07, -1.63, -0.49, -0.30, -0.17, -0.16),
    "next: suit":       (-0.58,  0.08,  0.19,  0.10,  0.08, -0.06,  0.15,  0.07,  0.05,  0.01),
    "next: rank":       (-1.21, -0.11,  0.00, -0.01,  0.01, -0.79, -0.02,  0.01,  0.05,  0.12),
    "next: wild":       ( 0.14, -0.12, -0.54, -0.18, -0.01,  0.64, -0.22, -0.20, -0.06, -0.03),
    "next: nothing":    (-1.58, -0.23, -0.01, -0.02,  0.00, -1.16, -0.10,  0.00,  0.03,  0.14),
    "later: suit":      ( 0.00,  0.00,  0.00,  0.00,  0.00, -0.58,  0.05,  0.01,  0.01, -0.04),
    "later: rank":      ( 0.00,  0.00,  0.00,  0.00,  0.00, -1.04, -0.05, -0.06,  0.01, -0.03),
    "later: wild":      ( 0.00,  0.00,  0.00,  0.00,  0.00,  0.03, -0.12, -0.12, -0.01,  0.04),
    "later: nothing":   ( 0.00,  0.00,  0.00,  0.00,  0.00, -0.93,  0.02,  0.05,  0.10, -0.08),
    "last: suit":       ( 0.00,  0.00,  0.00,  0.00,  0.00, -0.73,  0.00, -0.01,  0.03,  0.02),
    "last: rank":       ( 0.00,  0.00,  0.00,  0.00,  0.00, -1.13, -0.14, -0.06, -0.03,  0.03),
    "last: wild":       ( 0.00,  0.00,  0.00,  0.00,  0.00, -0.29, -0.19, -0.09,  0.00,  0.00),
    "last: nothing":    ( 0.00,  0.00,  0.00,  0.00,  0.00, -0.99, -0.06, -0.02,  0.01,  0.02),
}  # fmt: skip


class Search(Bot):
    simulations = 96
    """For each choice. A count and not a time, so the same seed always gives the same game."""
    depth = 3
    """How many plays follow the action that is being tried."""

    def choose(self, view: View) -> Action:
        actions = list(view.plays or view.legal)
        if len(actions) == 1:
            return actions[0]
        judge = Judge(view)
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

    def simulate(self, game: Game, action: Action, judge: "Judge") -> float:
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


class Hand(NamedTuple):
    features: dict[str, float]
    column: int
    strength: float
    suits: set[str | None]
    """Of its plain cards, as are the ranks."""
    ranks: set[str]
    otherwise: str
    """What it has if neither fits."""


class Judge:
    """The rules of thumb used inside simulations, set up for one position's rules."""

    def __init__(self, view: View) -> None:
        rules = view.rules
        self.seat = view.seat
        self.wilds = [{card.rank for card in view.cards if view.is_wild(card, seat)} for seat in range(view.players)]
        actions = {card: rules.action_of(card) for card in view.cards}
        self.attacks = {card for card, action in actions.items() if action in ("pick_up", "others_draw")}
        # The cards that bring their player's next turn nearer.
        hasty = ("play_again", "skip", "reverse") if rules.reverse_skips_with_two else ("play_again", "skip")
        self.tempo = {card for card, action in actions.items() if action in hasty}
        self.first_column = 0 if view.players == 2 else len(SIZES)
        self.turns = ["moves", "next", *["later"] * (view.players - 3), "last"][: view.players]
        self.known: dict[tuple[int, tuple[Card, ...]], Hand] = {}

    def quick_choice(self, game: Game, plays: tuple[Action, ...]) -> Action:
        """Much as `saver` would play."""
        wilds = self.wilds[game.seat]
        suits = [card.suit for card in game.hand(game.seat) if card.rank not in wilds]

        def merit(play: Action) -> int:
            assert play.card
            if play.card.rank in wilds:
                return suits.count(play.suit) - 1000
            return suits.count(play.card.suit) + 2 * (play.card in self.tempo)

        return max(plays, key=merit)

    def chance(self, game: Game, plays: tuple[Action, ...]) -> float:
        odds = {
            seat: math.exp(hand.strength + WEIGHTS[situation][hand.column])
            for seat, hand, situation in self.survey(game, plays)
        }
        return odds[self.seat] / sum(odds.values())

    def survey(self, game: Game, plays: tuple[Action, ...]) -> Iterator[tuple[int, Hand, str]]:
        """Each seat in the order of play, with its hand and what that could do on the present top card."""
        seat, suit, rank = game.seat, game.suit, game.top.rank
        for turn in self.turns:
            cards = game.hand(seat)
            hand = self.known.get((seat, cards)) or self.weigh(seat, cards)
            if turn == "moves" and not plays:
                answer = "takes" if game.pick_up else "nothing"
            elif turn == "moves" and game.pick_up:
                answer = "passes on"
            else:
                answer = "suit" if suit in hand.suits else "rank" if rank in hand.ranks else hand.otherwise
            yield seat, hand, f"{turn}: {answer}"
            seat = (seat + game.direction) % game.players

    def weigh(self, seat: int, cards: tuple[Card, ...]) -> Hand:
        plain = [card for card in cards if card.rank not in self.wilds[seat]]
        suits, ranks, wilds = {card.suit for card in plain}, {card.rank for card in plain}, len(cards) - len(plain)
        features = {
            "size": 1,
            "log of size": math.log(len(cards)),
            "a wild": wilds > 0,
            "wilds": wilds,
            "suits": len(suits),
            "pairs": len(plain) - len(ranks),
            "tempo": len(self.tempo.intersection(cards)),
            "attacks": len(self.attacks.intersection(cards)),
        }
        column = self.first_column + bisect(SIZES, len(cards)) - 1
        strength = sum([WEIGHTS[name][column] * amount for name, amount in features.items()])
        hand = self.known[seat, cards] = Hand(features, column, strength, suits, ranks, "wild" if wilds else "nothing")
        return hand
