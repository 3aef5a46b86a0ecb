"""Block for the ratings to fit: written out, or simulated from known skills."""

import itertools
import math

import numpy as np

from crazy8_arena.ratings import Block
from crazy8_arena.ratings.model import DRAW_MARGIN, LUCK


def names(count):
    return [f"bot-{index:03}" for index in range(count)]


def block(seating, places, *, variant="classic", deal_set=0, first_deal=0, faults=None):
    places = np.array(places, np.uint8).reshape(-1, len(seating))
    return Block(variant, tuple(seating), deal_set, first_deal, places, faults or (0,) * len(seating))


def record(first, second, wins, losses, ties=0, **where):
    """Two bots' games, each on a deal of its own."""
    return block((first, second), np.repeat([[1, 2], [2, 1], [1, 1]], [wins, losses, ties], axis=0), **where)


def round_robin(rng, skills, deals, *, seats=2, cards=0.5, style=0.0, bots=None, **where):
    """Every table plays every deal from every seat, and `skills` are the true ratings.

    Of the luck in a game, the share `cards` belongs to the deal and seat, so that mirroring cancels it.
    The share `style` belongs to the deal and bot, so that it repeats at every table.
    """
    skills = np.asarray(skills, float)
    by_seat = rng.normal(0, math.sqrt(LUCK * cards), (deals, seats))
    by_bot = skills + rng.normal(0, math.sqrt(LUCK * style), (deals, len(skills)))
    blocks = []
    for table in itertools.combinations(bots or range(len(skills)), seats):
        for shift in range(seats):
            seating = table[shift:] + table[:shift]
            rest = rng.normal(0, math.sqrt(LUCK * (1 - cards - style)), (deals, seats))
            blocks.append(block(seating, places_of(by_bot[:, seating] + by_seat + rest), **where))
    return blocks


def places_of(performances):
    """Places from performances; neighbours within the draw margin tie."""
    order = np.argsort(-performances, axis=1)
    apart = -np.diff(np.take_along_axis(performances, order, axis=1), prepend=np.inf) > DRAW_MARGIN
    in_order = np.maximum.accumulate(apart * np.arange(1, order.shape[1] + 1), axis=1)
    return np.take_along_axis(in_order, np.argsort(order, axis=1), axis=1)


def by_bot(table):
    return sorted(table.rows, key=lambda row: row.bot)


def mus(table):
    return np.array([row.mu for row in by_bot(table)])
