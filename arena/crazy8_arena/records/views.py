"""What one seat of a stored game was shown, to show it to a bot again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from crazy8_arena.records.replay import Story
from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.view import Result, View
from crazy8_sdk.game.watcher import Watcher


class Turn(NamedTuple):
    view: View
    recorded: Action | None
    """`None` at the seat's fault, where the record holds the arena's move and not the bot's."""


class Rerun(NamedTuple):
    seed: int
    turns: list[Turn]
    result: Result


def rerun(game: Mapping[str, Any], seat: int) -> Rerun:
    """The seat was asked wherever it had a choice, up to any fault of its own."""
    story = Story(game)
    watcher = Watcher(story.state, seat)
    fault = next((fault["move"] for fault in game["faults"] if fault["seat"] == seat), None)
    turns = list(_turns(story, watcher, seat, fault))
    return Rerun(int(game["bot_seeds"][seat]), turns, watcher.result())


def _turns(story: Story, watcher: Watcher, seat: int, fault: int | None) -> Iterator[Turn]:
    state, steps = story.state, story.steps()
    while state.legal:
        asked = state.seat == seat and len(state.legal) > 1 and (fault is None or state.moves <= fault)
        view = watcher.view() if asked else None
        step = next(steps)
        if view:
            yield Turn(view, None if step.move == fault else step.action)
