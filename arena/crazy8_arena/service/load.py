"""What an arena has to do just now, and what it has to do it with."""

from __future__ import annotations

from dataclasses import dataclass

from crazy8_arena.service.ladder.rounds import Queue
from crazy8_arena.store.tournaments import StoredTournament


@dataclass(frozen=True)
class Load:
    workers: int
    on_cluster: bool
    runner: str | None
    """What submissions run in, if anything can run them."""
    ladder: str
    """`playing`, `paused`, `stopped` or `none`."""
    queue: Queue
    tournaments: list[StoredTournament]
    """Those that run or wait, the ladder's rounds included."""
