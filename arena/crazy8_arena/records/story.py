"""A stored game, move by move, to be shown."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from crazy8_arena.errors import ArenaProblem
from crazy8_sdk import RulesError
from crazy8_sdk.game import events, log, replay
from crazy8_sdk.game.actions import Action


@dataclass(frozen=True)
class Step:
    move: int
    """How many moves came before this one."""
    seat: int
    action: Action
    forced: bool
    events: tuple[events.Event, ...]
    """All that followed from it, up to the next round's deal if it ended one."""


class Story(replay.Replay):
    def __init__(self, game: Mapping[str, Any]) -> None:
        with blaming_release():
            super().__init__(game, replay.table_of(game))
        self.opening = self._events_from(0)

    def steps(self) -> Iterator[Step]:
        state = self.state
        with blaming_release():
            for action in self.actions():
                move, seat, forced, start = state.moves, state.seat, len(state.legal) == 1, len(state.log)
                state.step(action)
                yield Step(move, seat, self.table.actions[action], forced, self._events_from(start))

    def _events_from(self, start: int) -> tuple[events.Event, ...]:
        return tuple(log.decode(entry, self.table.deck) for entry in self.state.log[start:])


def require_known_format(game: Mapping[str, Any]) -> None:
    with blaming_release():
        replay.require_known_format(game)


@contextlib.contextmanager
def blaming_release() -> Iterator[None]:
    """An arena wrote the game, so whatever does not replay here comes from a later release."""
    try:
        yield
    except RulesError as error:  # `stored_rules` has said what to do
        raise ArenaProblem(str(error)) from None
    except replay.Mismatch as mismatch:
        raise ArenaProblem(f"this game comes from a newer release ({mismatch}); upgrade crazy8-arena") from None
