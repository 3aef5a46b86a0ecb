"""Python bots in the seats that the learner does not have, made and asked as in the arena."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from crazy8_sdk.asking import choice_in, seeded
from crazy8_sdk.bot import Bot, overrides
from crazy8_sdk.game.actions import IllegalActionError
from crazy8_sdk.game.shuffle import Deals
from crazy8_sdk.game.watcher import Watcher
from crazy8_sdk.loading import load_bot
from crazy8_sdk.rl.batch import Batch

Opponent = type[Bot] | str | os.PathLike[str]


class _Player(NamedTuple):
    bot: Bot
    watcher: Watcher


class Opponents:
    """`opponents` is one bot for all the other seats, or one for each, from the learner's left."""

    def __init__(self, opponents: Opponent | Sequence[Opponent], batch: Batch) -> None:
        others = batch.table.players - 1
        given: list[Any] = list(opponents) if isinstance(opponents, list | tuple) else [opponents] * others
        if len(given) != others:
            raise ValueError(f"opponent must be one bot or a list of {others}, not a list of {len(given)}")
        for each in given:
            if not (isinstance(each, str | os.PathLike) or (isinstance(each, type) and issubclass(each, Bot))):
                raise TypeError(f"an opponent is a class that extends Bot, a sample's name or a path, not {each!r}")
        classes: dict[Opponent, type[Bot]] = {
            each: each if isinstance(each, type) else load_bot(each) for each in dict.fromkeys(given)
        }
        for bot_class in classes.values():
            bot_class.load()
        self._classes = [classes[each] for each in given]
        self._batch = batch
        self._players: list[dict[int, _Player]] = [{} for _ in batch.states]  # by row, then seat

    def sit(self, row: int, learner: int, deals: Deals, deal: int) -> None:
        """New instances, for the game that has just been dealt."""
        state = self._batch.states[row]
        seats = [(learner + step) % state.table.players for step in range(1, state.table.players)]
        self._players[row] = {
            seat: _Player(seeded(bot_class, deals.bot_seed(deal, seat)), Watcher(state, seat))
            for seat, bot_class in zip(seats, self._classes, strict=True)
        }

    def play(self, rows: Sequence[int]) -> None:
        """Until the learner is to move in each of these games, or it is over."""
        states, players, waiting = self._batch.states, self._players, rows
        while waiting := [row for row in waiting if states[row].legal and states[row].seat in players[row]]:
            asked: defaultdict[type[Bot], list[int]] = defaultdict(list)
            for row in waiting:
                if len(states[row].legal) == 1:
                    self._batch.move((row,), states[row].legal)
                else:
                    asked[type(players[row][states[row].seat].bot)].append(row)
            for bot_class, group in asked.items():
                size = max(1, bot_class.batch_size)
                for start in range(0, len(group), size):
                    self._ask(bot_class, group[start : start + size])
        for row in rows:
            if not states[row].legal:
                for bot, watcher in players[row].values():
                    if overrides(type(bot), "game_over"):
                        bot.game_over(watcher.result())

    def _ask(self, bot_class: type[Bot], rows: list[int]) -> None:
        states = self._batch.states
        players = [self._players[row][states[row].seat] for row in rows]
        views = [player.watcher.view() for player in players]
        answers = bot_class.choose_batch([player.bot for player in players], views)
        if len(answers) != len(views):
            raise ValueError(f"{bot_class.__name__}.choose_batch gave {len(answers)} actions for {len(views)} views")
        try:
            choices = list(map(choice_in, views, answers))
        except IllegalActionError as error:
            raise IllegalActionError(f"the opponent {bot_class.__name__} {error}") from None
        self._batch.move(rows, [states[row].legal[choice] for row, choice in zip(rows, choices, strict=True)])
