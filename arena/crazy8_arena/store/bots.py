"""Versions of bots, and which submitted names are in play."""

from __future__ import annotations

import sqlite3
from dataclasses import dataclass
from functools import lru_cache

from crazy8_arena.names import key
from crazy8_arena.store.database import Database, timestamp
from crazy8_arena.tournament.plan import Entrant


@dataclass(frozen=True)
class Version:
    id: int
    entrant: Entrant
    submitted: bool
    trusted: bool
    created: str
    arrived: str | None = None
    """When it was first submitted."""
    author: str | None = None
    """The owner for whom it was first submitted."""


@dataclass(frozen=True)
class Entry:
    """A submitted name and its newest version."""

    latest: Version
    status: str
    """One of: active, replaced, withdrawn, disqualified."""


def _version(row: sqlite3.Row) -> Version:
    entrant = Entrant(row["name"], row["number"], row["owner"], row["hash"])
    flags = bool(row["submitted"]), bool(row["trusted"])
    return Version(row["id"], entrant, *flags, row["created"], row["arrived"], row["author"])


@lru_cache(maxsize=4096)  # most pages read every entry; the key is the whole row, so none is ever stale
def _entry(row: sqlite3.Row) -> Entry:
    return Entry(_version(row), "disqualified" if row["disqualified"] else row["status"])


_ENTRIES = "SELECT versions.*, status, disqualified FROM entries JOIN versions ON id = version"

# An owner who still waits for a first round keeps that place in the ladder's queue, whatever they submit meanwhile.
_PLACE_HELD = (
    "SELECT min(place) FROM entries WHERE owner = ? AND status = 'active' AND NOT EXISTS ("
    " SELECT 1 FROM entrants JOIN tournaments ON id = tournament WHERE entrants.version = entries.version"
    " AND challenger AND kind = 'ladder' AND tournaments.status = 'finished')"
)


class Bots:
    def __init__(self, database: Database) -> None:
        self._database = database

    def version(self, version_id: int) -> Version:
        return _version(self._database.rows("SELECT * FROM versions WHERE id = ?", version_id)[0])

    def versions(self, name: str | None = None) -> list[Version]:
        """Of every owner, oldest first."""
        where, parameters = ("", []) if name is None else ("WHERE key = ?", [key(name)])
        return [
            _version(row) for row in self._database.rows(f"SELECT * FROM versions {where} ORDER BY id", *parameters)
        ]

    def entry(self, name: str) -> Entry | None:
        rows = self._database.rows(f"{_ENTRIES} WHERE entries.key = ?", key(name))
        return _entry(rows[0]) if rows else None

    def entries(self, owner: str | None = None) -> list[Entry]:
        """In the order of their latest submission."""
        query = f"{_ENTRIES} WHERE entries.owner = coalesce(?, entries.owner) ORDER BY sequence"
        return [_entry(row) for row in self._database.rows(query, owner)]

    def given_names(self, owner: str) -> dict[str, str]:
        """By the key of a name that was someone else's: the name that the owner's bot got instead."""
        rows = self._database.rows(
            "SELECT wanted_key, name FROM entries JOIN versions ON id = version WHERE entries.owner = ?"
            " AND wanted_key IS NOT NULL AND wanted_key NOT IN (SELECT key FROM entries WHERE owner = ?)"
            " ORDER BY status = 'active', sequence",
            owner,
            owner,
        )
        return {row[0]: row[1] for row in rows}

    def set_wanted(self, name: str, wanted: str) -> None:
        with self._database.write() as sql:
            sql.execute("UPDATE entries SET wanted_key = ? WHERE key = ?", (key(wanted), key(name)))

    def active(self) -> list[Version]:
        return [entry.latest for entry in self.entries() if entry.status == "active"]

    def active_ids(self) -> str:
        """Changes whenever `active` would, and is far quicker."""
        query = "SELECT version FROM entries WHERE status = 'active' AND NOT disqualified ORDER BY version"
        return str(self._database.value(f"SELECT group_concat(version) FROM ({query})"))

    def disqualified(self) -> list[Entrant]:
        """Every version of each name, by whoever has owned it."""
        query = (
            "SELECT versions.* FROM entries JOIN versions USING (key)"
            " WHERE disqualified AND (submitted OR versions.owner = entries.owner)"
        )
        return [_version(row).entrant for row in self._database.rows(query)]

    def any_untrusted(self, content_hash: str | None = None) -> bool:
        """Whether anything, or these very files, came from someone other than the data folder's owner."""
        query = "SELECT 1 FROM versions WHERE NOT trusted AND hash = coalesce(?, hash) LIMIT 1"
        return bool(self._database.value(query, content_hash))

    def distrust_submissions(self) -> None:
        with self._database.write() as sql:
            sql.execute("UPDATE versions SET trusted = 0 WHERE submitted")

    def hashes_of(self, owner: str) -> set[str]:
        return {row[0] for row in self._database.rows("SELECT hash FROM versions WHERE owner = ?", owner)}

    def needed_hashes(self, cutoff: str) -> set[str]:
        """Of the versions that a name alone stands for, or that were made or have games since `cutoff`."""
        rows = self._database.rows(
            "SELECT hash FROM versions WHERE created > ?"
            " OR id IN (SELECT version FROM entries)"
            " OR id IN (SELECT max(id) FROM versions GROUP BY key, owner)"
            " OR id IN (SELECT version FROM entrants JOIN tournaments ON tournaments.id = tournament"
            " WHERE NOT pruned AND (ended IS NULL OR ended > ?))",
            cutoff,
            cutoff,
        )
        return {row[0] for row in rows}

    def snapshot(self, name: str, owner: str, content_hash: str, trusted: bool) -> Version:
        """The owner's version with these files, made if there is none."""
        with self._database.write() as sql:
            earlier = self._earlier(sql, name, owner)
            same = [version for version in earlier if version.entrant.hash == content_hash]
            return same[0] if same else self._add(sql, Entrant(name, 0, owner, content_hash), earlier, trusted)

    def submit(self, name: str, owner: str, content_hash: str, trusted: bool, arrived: str | None = None) -> Version:
        """Make these files the active version. Going back to older files makes a new version."""
        with self._database.write() as sql:
            earlier = self._earlier(sql, name, owner)
            in_play = sql.execute(f"{_ENTRIES} WHERE entries.key = ?", (key(name),)).fetchall()
            same = [v for v in (*map(_version, in_play), *earlier[:1]) if v.entrant.hash == content_hash]
            version = same[0] if same else self._add(sql, Entrant(name, 0, owner, content_hash), earlier, trusted)
            (row,) = sql.execute(
                "UPDATE versions SET submitted = 1, trusted = trusted AND ?, arrived = coalesce(arrived, ?),"
                " author = coalesce(author, owner) WHERE id = ? RETURNING *",
                (trusted, arrived or timestamp(), version.id),
            ).fetchall()
            (sequence,) = sql.execute("SELECT coalesce(max(sequence), 0) + 1 FROM entries").fetchone()
            (place,) = sql.execute(_PLACE_HELD, (owner,)).fetchone()
            sql.execute(
                "INSERT INTO entries (key, owner, version, status, sequence, place) VALUES (?, ?, ?, 'active', ?, ?)"
                " ON CONFLICT DO UPDATE SET version = excluded.version, status = 'active',"
                " sequence = excluded.sequence, place = excluded.place",
                (key(name), owner, version.id, sequence, place or sequence),
            )
        return _version(row)

    def hand_over(self, entry: Entry, owner: str) -> None:
        """A version never changes, since plans name its owner. So the same files become the new owner's next one."""
        name = key(entry.latest.entrant.name)
        with self._database.write() as sql:
            copy = sql.execute(
                "INSERT INTO versions (name, key, owner, number, hash, submitted, trusted, created, arrived, author)"
                " SELECT name, key, :owner,"
                " (SELECT max(number) + 1 FROM versions WHERE key = :key AND (submitted OR owner = :owner)),"
                " hash, 1, trusted, created, arrived, author FROM versions WHERE id = :id",
                {"owner": owner, "key": name, "id": entry.latest.id},
            )
            sql.execute("UPDATE entries SET owner = ?, version = ? WHERE key = ?", (owner, copy.lastrowid, name))

    def keep_newest_active(self, owner: str, count: int) -> list[str]:
        """Take the owner's other names out of play, disqualified ones first, and return them."""
        with self._database.write() as sql:
            active = f"{_ENTRIES} WHERE entries.owner = ? AND status = 'active' ORDER BY disqualified, sequence DESC"
            older = [row["name"] for row in sql.execute(active, (owner,))][count:]
            for name in older:
                self.set_status(name, "replaced")
        return older

    def set_status(self, name: str, status: str) -> None:
        with self._database.write() as sql:
            sql.execute("UPDATE entries SET status = ? WHERE key = ?", (status, key(name)))

    def set_disqualified(self, name: str, disqualified: bool) -> None:
        with self._database.write() as sql:
            sql.execute("UPDATE entries SET disqualified = ? WHERE key = ?", (disqualified, key(name)))

    @staticmethod
    def _earlier(sql: sqlite3.Connection, name: str, owner: str) -> list[Version]:
        query = "SELECT * FROM versions WHERE key = ? AND owner = ? ORDER BY number DESC"
        return [_version(row) for row in sql.execute(query, (key(name), owner))]

    @staticmethod
    def _add(sql: sqlite3.Connection, bot: Entrant, earlier: list[Version], trusted: bool) -> Version:
        name, number = (earlier[0].entrant.name, earlier[0].entrant.version + 1) if earlier else (bot.name, 1)
        (row,) = sql.execute(
            "INSERT INTO versions (name, key, owner, number, hash, submitted, trusted, created)"
            " VALUES (?, ?, ?, ?, ?, 0, ?, ?) RETURNING *",
            (name, key(name), bot.owner, number, bot.hash, trusted, timestamp()),
        ).fetchall()
        return _version(row)
