"""What one seat of a stored game was shown, to show it to a bot again."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from crazy8_arena.records.story import Story, blaming_release
from crazy8_sdk.game.replay import Turn
from crazy8_sdk.game.view import Result
from crazy8_sdk.game.watcher import Watcher


class Rerun(NamedTuple):
    seed: int
    turns: list[Turn]
    result: Result


def rerun(game: Mapping[str, Any], seat: int) -> Rerun:
    """The seat was asked wherever it had a choice, up to any fault of its own."""
    story = Story(game)
    watcher = Watcher(story.state, seat)
    with blaming_release():
        turns = list(story.turns({seat: watcher}))
    return Rerun(int(game["bot_seeds"][seat]), turns, watcher.result())
