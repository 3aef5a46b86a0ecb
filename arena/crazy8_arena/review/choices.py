"""A bot's disagreements with a reference, and what each kind of them costs."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from crazy8_arena.ratings import MIN_DEALS
from crazy8_arena.ratings.types import Floats
from crazy8_arena.review.estimates import Mean, mean
from crazy8_arena.review.findings import Choices, Example, Finding, Interval
from crazy8_arena.review.kinds import FAULT, KINDS, kind_of
from crazy8_arena.review.playouts import chances
from crazy8_arena.review.reference import Reference
from crazy8_arena.review.results import Cards, cards_of
from crazy8_sdk.client.results import GameSummary
from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.replay import Replay, table_of
from crazy8_sdk.game.view import View
from crazy8_sdk.game.watcher import Watcher

# Few at first for each disagreement. Only the kinds that may be the dearest are worth more.
_GUESSES, _MORE_GUESSES = 16, 64
_CONTENDERS = 3
_CANDIDATES, _GUESSES_TO_PICK = 12, 64
_EXAMPLES, _GUESSES_TO_SHOW = 3, 300
_KINDS_WITH_EXAMPLES = 3
_VERDICTS = ("costly", "undecided", "gains")


@dataclass
class _Disagreement:
    game: str
    cards: Cards
    view: View
    played: Action | None
    """`None` at a fault."""
    suggested: Action
    cost: float = 0.0
    guesses: int = 0

    def measure(self, guesses: int) -> None:
        """Adds to those that `cost` rests on."""
        total = self.cost * self.guesses + float(self.costs(guesses, f"after {self.guesses}").sum())
        self.guesses += guesses
        self.cost = total / self.guesses

    def costs(self, guesses: int, purpose: str) -> Floats:
        """In points, for each guess. Another `purpose` gives other guesses."""
        rng = random.Random(f"{self.game} {self.view.move} {purpose}")
        actions = [self.suggested] if self.played is None else [self.suggested, self.played]
        won = chances(self.view, actions, guesses, rng)
        costs: Floats = 100.0 * (won[:, 0] - won[:, 1:].sum(axis=1))
        return costs


def in_order_of_review(games: Iterable[GameSummary]) -> list[GameSummary]:
    """At random, whatever the results were, and every deal once before any comes again."""
    shuffled, deals = list(games), defaultdict(list)
    random.Random(0).shuffle(shuffled)
    for game in shuffled:
        deals[cards_of(game)].append(game)
    return [game for game in chain.from_iterable(zip_longest(*deals.values())) if game]


class Examination:
    """Takes games one at a time, so that its caller can stop when it has had enough."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self.choices = self._games = 0
        self._seats: Counter[Cards] = Counter()
        self._found: dict[str, list[_Disagreement]] = {}
        self._forfeits: list[Cards] = []

    @property
    def has_intervals(self) -> bool:
        return len(self._seats) >= MIN_DEALS

    def add(self, game: GameSummary, record: Mapping[str, Any], seats: Sequence[int]) -> None:
        replay, cards = Replay(record, table_of(record)), cards_of(game)
        # With the seat's own seed, a bot that is its own reference makes the very same choices.
        asked = {seat: self._reference.sit(game.game, int(record["bot_seeds"][seat])) for seat in seats}
        unjudged = {fault.seat for fault in game.faults}.intersection(seats)
        for view, played in replay.turns({seat: Watcher(replay.state, seat) for seat in seats}):
            self.choices += 1
            suggested = asked[view.seat](view)
            if played is None:
                unjudged.discard(view.seat)
            if kind := FAULT if played is None else kind_of(view, played, suggested):
                found = _Disagreement(game.game, cards, view, played, suggested)
                found.measure(_GUESSES)
                self._found.setdefault(kind, []).append(found)
        if unjudged:
            self._found.setdefault(FAULT, [])
            self._forfeits += [cards] * len(unjudged)
        self._games += 1
        self._seats[cards] += len(seats)

    def contenders(self) -> list[Callable[[], None]]:
        """Work that would help to tell which kind is dearest, in small pieces. None, if that is clear already."""
        means, intervals = self._estimates()
        bounds = {kind: interval for kind, interval in intervals.items() if interval}
        floor = max([0.0, *(low for low, _ in bounds.values())])
        close = sorted(
            [kind for kind, (_, high) in bounds.items() if high > floor], key=lambda kind: -means[kind].value
        )
        if len(close) == 1 and floor > 0:
            return []
        return [partial(found.measure, _MORE_GUESSES) for kind in close[:_CONTENDERS] for found in self._found[kind]]

    def conclude(self) -> Choices:
        means, intervals = self._estimates()
        verdicts = {kind: _verdict(interval) for kind, interval in intervals.items()}
        ranked = sorted(means, key=lambda kind: (_VERDICTS.index(verdicts[kind]), -means[kind].value))
        kinds = tuple(
            Finding(
                kind,
                KINDS[kind],
                len(self._costs(kind)),
                round(means[kind].value, 2),
                _rounded(intervals[kind]),
                verdicts[kind],
                self._examples(kind) if verdicts[kind] == "costly" and at < _KINDS_WITH_EXAMPLES else (),
            )
            for at, kind in enumerate(ranked)
        )
        whole, disagreements = self._mean(ranked), sum(finding.count for finding in kinds)
        cost, interval = round(whole.value, 2), _rounded(whole.interval())
        return Choices(self._reference.name, self._games, self.choices, disagreements, cost, interval, kinds)

    def _estimates(self) -> tuple[dict[str, Mean], dict[str, Interval | None]]:
        means = {kind: self._mean([kind]) for kind in self._found}
        return means, {kind: its.interval(claims=len(means)) for kind, its in means.items()}

    def _costs(self, kind: str) -> list[tuple[Cards, float]]:
        """A forfeit has no position to judge, so it costs an even share of the wins."""
        forfeits = [(cards, 100 / cards.players) for cards in self._forfeits if kind == FAULT]
        return forfeits + [(found.cards, found.cost) for found in self._found[kind]]

    def _mean(self, kinds: Sequence[str]) -> Mean:
        totals = dict.fromkeys(self._seats, 0.0)
        for cards, cost in chain.from_iterable(map(self._costs, kinds)):
            totals[cards] += cost
        return mean(np.array(list(totals.values())), np.array(list(self._seats.values()), float))

    def _examples(self, kind: str) -> tuple[Example, ...]:
        """The dearest of many owe much to luck. So they are picked again, and then measured afresh."""
        candidates = sorted(self._found[kind], key=lambda found: -found.cost)[:_CANDIDATES]
        candidates.sort(key=lambda found: -found.costs(_GUESSES_TO_PICK, "pick").mean())
        examples = sorted(map(_example, candidates[:_EXAMPLES]), key=lambda example: -example.cost)
        return tuple(example for example in examples if example.interval[0] > 0)


def _example(found: _Disagreement) -> Example:
    view, costs = found.view, found.costs(_GUESSES_TO_SHOW, "show")
    cost = mean(costs, np.ones(len(costs)))
    interval = _rounded(cost.interval())
    assert interval is not None
    named = f" naming {view.suit}" if view.top_is_wild and view.suit else ""
    top = f"{view.top}{named}" + (f", pick up {view.pick_up}" if view.pick_up else "")
    hand, played = tuple(map(str, view.hand)), str(found.played or "(fault)")
    return Example(
        found.game, view.move, view.seat, hand, top, played, str(found.suggested), round(cost.value, 2), interval
    )


def _verdict(interval: Interval | None) -> str:
    low, high = _rounded(interval) or (0, 0)
    return "costly" if low > 0 else "gains" if high < 0 else "undecided"


def _rounded(interval: Interval | None) -> Interval | None:
    return interval and (round(interval[0], 2), round(interval[1], 2))
