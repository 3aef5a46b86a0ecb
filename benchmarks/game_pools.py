"""Large pools of games in which every table has played every deal, to draw smaller tournaments from."""

import itertools
from collections import Counter
from pathlib import Path

import numpy as np

from crazy8_arena.ratings.model import DRAW_MARGIN, LUCK
from crazy8_arena.tournament.seating import circles, turned
from crazy8_sdk import Bot
from crazy8_sdk.testing import play_game

Pool = dict[tuple[int, ...], np.ndarray]
"""For each table, the places of its bots in the table's order: turns x deals x bots."""

# How often a bot plays at random, and how much it likes a long suit and a high card.
STYLES = [(0, 1, 0.1), (0, 1, -0.1), (0, 0, 1), (0.2, 1, 0), (0, -1, 0.1), (0.1, 0, -1), (0.4, 1, 0.3), (0.05, 1, 1)]


def rule_based(lapses: float, long_suit: float, high_card: float) -> type[Bot]:
    class Student(Bot):
        def choose(self, view):
            if not view.plays or self.rng.random() < lapses:
                return self.rng.choice(view.plays or view.legal)
            held = Counter(card.suit for card in view.hand if not view.is_wild(card))

            def merit(play):
                if view.is_wild(play.card):
                    return False, held[play.suit]
                return True, long_suit * held[play.card.suit] + high_card * view.points(play.card)

            return max(view.plays, key=merit)

    return Student


def played(count: int, seats: int, deals: int, folder: Path) -> Pool:
    """Games of `classic` between rule-based bots, kept in `folder` for the next run."""
    tables = list(itertools.combinations(range(count), seats))
    file = folder / f"{count}-bots-{seats}-seats-{deals}-deals.npy"
    if not file.exists():
        bots, orders = [rule_based(*style) for style in STYLES], circles(seats)
        places = np.zeros((len(tables), seats, deals, seats), np.uint8)
        for (at, table), turn, deal in itertools.product(enumerate(tables), range(seats), range(deals)):
            seating = turned(table, orders[deal % len(orders)], turn)
            game = play_game([bots[bot] for bot in seating], seed="pool", deal=deal)
            places[at, turn, deal] = [game.places[seating.index(bot)] for bot in table]
        np.save(file, places)
    return dict(zip(tables, np.load(file), strict=True))


def simulated(skills: np.ndarray, seats: int, deals: int) -> Pool:
    """Half of the luck belongs to the deal and seat, and a fifth to the deal and bot, at whatever table."""
    rng = np.random.default_rng(1)

    def luck(share: float, columns: int) -> np.ndarray:
        return rng.normal(0, (share * LUCK) ** 0.5, (deals, columns))

    cards, by_bot = luck(0.5, seats), skills + luck(0.2, len(skills))

    def places(table: tuple[int, ...], turn: int) -> np.ndarray:
        shown = by_bot[:, table] + np.roll(cards, turn, axis=1) + luck(0.3, seats)
        return 1 + (shown[:, None, :] > shown[:, :, None] + DRAW_MARGIN).sum(axis=2)

    tables = itertools.combinations(range(len(skills)), seats)
    return {table: np.array([places(table, turn) for turn in range(seats)], np.uint8) for table in tables}
