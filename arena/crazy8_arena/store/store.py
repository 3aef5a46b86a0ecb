"""One data folder."""

from __future__ import annotations

from pathlib import Path

from crazy8_arena.store.bots import Bots
from crazy8_arena.store.database import Database
from crazy8_arena.store.ladder import StoredLadder
from crazy8_arena.store.matches import Matches
from crazy8_arena.store.paces import Paces
from crazy8_arena.store.packages import Packages
from crazy8_arena.store.ratings import CachedRatings
from crazy8_arena.store.tokens import Tokens
from crazy8_arena.store.tournaments import Tournaments

DATABASE = "arena.db"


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
        self.paces = Paces(self.database)
        self.tokens = Tokens(self.database)
        self.tournaments = Tournaments(self.database)
        self.matches = Matches(self.database)

    def close(self) -> None:
        self.database.close()
