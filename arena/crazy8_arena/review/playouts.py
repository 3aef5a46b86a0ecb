"""What a choice is worth, judged from a view alone: guess the hidden cards, make the move, and play on.

Nothing here is given the real game, so a choice gets neither credit nor blame for cards that its bot could not see.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from crazy8_arena.ratings.types import Floats
from crazy8_sdk.game import log
from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.engine import State
from crazy8_sdk.game.events import Ending, RoundEnd
from crazy8_sdk.game.midround import shuffle_from
from crazy8_sdk.game.sampling import states_behind
from crazy8_sdk.game.scoring import wins
from crazy8_sdk.game.table import Holding, Table
from crazy8_sdk.game.view import View

_NO_SUIT = 255
_ENDINGS = 400
_FUTURES = 4


def chances(view: View, actions: Sequence[Action], guesses: int, rng: random.Random) -> Floats:
    """Guesses x actions: the chance that the view's seat wins the game. All actions meet the same cards."""
    rows = []
    for guess in islice(states_behind(view, rng, True), guesses):
        playouts = _playouts_for(guess.table)
        futures = [rng.randrange(_ENDINGS) for _ in range(_FUTURES)] if guess.table.scoring.several_rounds else []
        rows.append([playouts.chance(guess.copy(), action, futures) for action in actions])
    return np.array(rows)


class _Habit:
    """How everyone plays on: much as the sample `saver` does, but on ids, since there are millions of such moves."""

    def __init__(self, table: Table, holding: Holding) -> None:
        plain = [
            suit if suit >= 0 and not wild else _NO_SUIT for suit, wild in zip(table.suit_of, holding.wild, strict=True)
        ]
        self._suit_of_card = bytes(plain).ljust(256, bytes([_NO_SUIT]))
        self._merits: list[float] = []
        self._suits: list[int] = []
        for action in table.actions:
            suit = action.suit or (action.card and action.card.suit)
            self._suits.append(table.deck.suits.index(suit) if suit else _NO_SUIT - 1)
            if action.card is None:
                self._merits.append(-10_000)
            else:
                card = table.deck.ids[action.card]
                worth = -1000 if holding.wild[card] else holding.points[card] / 1000
                self._merits.append(worth + action.call + 100 * action.more)

    def choose(self, hand: bytearray, legal: tuple[int, ...]) -> int:
        held, merits, suits = hand.translate(self._suit_of_card).count, self._merits, self._suits
        return max(legal, key=lambda action: merits[action] + held(suits[action]))


class _Playouts:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._habits = {holding: _Habit(table, holding).choose for holding in table.holdings}

    def chance(self, state: State, action: Action, futures: Sequence[int]) -> float:
        seat, this_round = state.seat, state.round
        state.step(self._table.action_ids[action])
        self._finish(state, this_round)
        if not state.legal:
            return wins(state.places)[seat]
        return sum(wins(self._final_places(state, future))[seat] for future in futures) / len(futures)

    def _finish(self, state: State, this_round: int) -> int:
        """Plays to the end of that round, and returns who moved last."""
        habits, step, seat = self._habits, state.step, state.seat
        while (legal := state.legal) and state.round == this_round:
            seat = state.seat
            step(legal[0] if len(legal) == 1 else habits[state.holdings[seat]](state.hands[seat], legal))
        return seat

    def _final_places(self, state: State, future: int) -> tuple[int, ...]:
        """Later rounds are not played, but drawn from those played beforehand. So points and leads count, cheaply."""
        table, scores = self._table, state.scores
        for number in range(state.round, table.rules.round_limit):
            points, out = self._endings[(future + number) % _ENDINGS]
            turn = -number % table.players  # the deal moves on
            out = None if out is None else (out + number) % table.players
            scores = table.scoring.add_round(scores, points[turn:] + points[:turn], out)
            if any(score not in table.live_scores for score in scores):
                break
        return table.scoring.final_places(scores)

    @cached_property
    def _endings(self) -> list[tuple[tuple[int, ...], int | None]]:
        """Of first rounds: the points left in the hands, and who went out."""
        endings = []
        for seed in range(_ENDINGS):
            state = State(self._table, shuffle_from(seed))
            last = self._finish(state, 0)
            entry = next(entry for entry in reversed(state.log) if entry[0] & log.KIND == log.ROUND_END)
            end = log.decode(entry, self._table.deck)
            assert isinstance(end, RoundEnd)
            endings.append((end.points, last if end.end is Ending.OUT else None))
        return endings


_playouts_for = lru_cache(maxsize=256)(_Playouts)
