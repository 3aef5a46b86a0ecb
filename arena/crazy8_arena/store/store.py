"""One data folder."""

from __future__ import annotations

import contextlib
from pathlib import Path

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.folders import remove_empty
from crazy8_arena.store.bots import Bots
from crazy8_arena.store.database import Database
from crazy8_arena.store.edits import Edits
from crazy8_arena.store.invitations import StoredInvitations
from crazy8_arena.store.ladder import StoredLadder
from crazy8_arena.store.matches import Matches
from crazy8_arena.store.paces import Paces
from crazy8_arena.store.packages import Packages
from crazy8_arena.store.people import People
from crazy8_arena.store.pseudonyms import Pseudonyms
from crazy8_arena.store.ratings import CachedRatings
from crazy8_arena.store.sessions import StoredSessions
from crazy8_arena.store.timings import Timings
from crazy8_arena.store.tokens import Tokens
from crazy8_arena.store.tournaments import Tournaments

DATABASE = "arena.db"
# Whatever else people give an arena refers to a version.
_USED = (
    "SELECT 1 FROM versions UNION ALL SELECT 1 FROM tokens UNION ALL SELECT 1 FROM invitations"
    " UNION ALL SELECT 1 FROM settings WHERE value != ''"
    " AND name NOT IN ('arena_id', 'last_runner', 'served_with', 'web_url') LIMIT 1"
)


class Store:
    def __init__(self, folder: Path, create: bool = True) -> None:
        """Without `create`, a missing folder reads as an empty one and is not made."""
        self.folder = folder = folder.absolute()
        path = folder / DATABASE
        if create:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():  # closing any descriptor of the file would drop SQLite's locks
                path.touch(mode=0o600)
        self.database = Database(path if path.exists() else None)
        self.packages = Packages(folder, keeping=create)
        self.bots = Bots(self.database)
        self.ladder = StoredLadder(self.database, self.bots)
        self.ratings = CachedRatings(self.database)
        self.edits = Edits(self.database)
        self.paces = Paces(self.database)
        self.people = People(self.database)
        self.pseudonyms = Pseudonyms(self.database)
        self.tokens = Tokens(self.database, self.people)
        self.invitations = StoredInvitations(self.database)
        self.sessions = StoredSessions(self.database)
        self.tournaments = Tournaments(self.database)
        self.matches = Matches(self.database)
        self.timings = Timings(self.database)

    def close(self) -> None:
        self.database.close()


def discard_if_unused(folder: Path) -> bool:
    """Delete an arena that is closed and has stored nothing that anyone gave it. Whether there is now none."""
    with contextlib.suppress(ArenaFailure, OSError):  # in doubt it stays
        with contextlib.closing(Store(folder, create=False)) as store:
            if store.database.value(_USED):
                return False
        for name in (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm"):
            (folder / name).unlink(missing_ok=True)
        remove_empty([folder / "incoming"])
        return True
    return False
