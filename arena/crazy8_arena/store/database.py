"""Connections, transactions and migrations."""

from __future__ import annotations

import contextlib
import sqlite3
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from crazy8_arena.errors import ArenaFailure

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("[0-9]*.sql"))
_BUSY_SECONDS = 60
_OLDEST_SQLITE = (3, 36)  # RETURNING came in 3.35, and shared databases in memory in 3.36


def timestamp(when: datetime | None = None) -> str:
    """Sorts as text."""
    return (when or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def require_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise ArenaFailure(
            f"an arena needs SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or later, and this Python has "
            f"{sqlite3.sqlite_version}; install crazy8-arena under a Python that brings its own, from uv or conda"
        )


class Database:
    """Thread-safe. Readers never wait, and there is one writer at a time."""

    def __init__(self, path: Path | None) -> None:
        """Without a path it is an empty database in memory."""
        require_sqlite()
        # Not as a URI, in which SQLite refuses the host of a Windows share.
        self._target = str(path.absolute()) if path else f"file:/empty-{id(self)}?vfs=memdb"
        self._path = path
        self._write_lock = threading.RLock()
        self._writing: int | None = None  # the thread
        self._idle: list[sqlite3.Connection] = []
        try:
            self._writer = self._connect()
            self._migrate()
        except sqlite3.Error as error:
            raise ArenaFailure(f"cannot open {path}: {error}") from error

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._target, uri=True, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.row_factory = sqlite3.Row
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")
        return connection

    def _version(self) -> int:
        return int(self._writer.execute("PRAGMA user_version").fetchone()[0])

    def _migrate(self) -> None:
        if self._version() > len(MIGRATIONS):
            raise ArenaFailure("this data folder was written by a newer release; upgrade crazy8-arena to open it")
        if self._version() == 0:
            self._set_up_file()
        while self._version() < len(MIGRATIONS):
            with self.write() as sql:
                # Read again under the lock: another process may have been first.
                for script in MIGRATIONS[self._version() :]:
                    for statement in _statements(script.read_text(encoding="utf-8")):
                        sql.execute(statement)
                sql.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _set_up_file(self) -> None:
        for attempts_left in reversed(range(100)):
            try:
                self._writer.executescript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:  # changing the journal mode ignores the busy timeout
                if not attempts_left or "locked" not in str(error):
                    raise
                time.sleep(0.05)

    @contextlib.contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. Nested uses are part of the outermost transaction, and reads within it see its changes."""
        with self._write_lock:
            if self._writer.in_transaction:
                yield self._writer
                return
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                self._writing = threading.get_ident()
                yield self._writer
                self._writer.commit()
            except sqlite3.OperationalError as error:
                raise ArenaFailure(f"cannot write to {self._path}: {error}") from error
            finally:
                self._writing = None
                self._writer.rollback()

    def rows(self, query: str, *parameters: object) -> list[sqlite3.Row]:
        if self._writing == threading.get_ident():
            return self._writer.execute(query, parameters).fetchall()
        with self._reader() as reader:
            return reader.execute(query, parameters).fetchall()

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or `None`."""
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def setting(self, name: str) -> str | None:
        value: str | None = self.value("SELECT value FROM settings WHERE name = ?", name)
        return value or None

    def set_setting(self, name: str, value: str | None) -> None:
        with self.write() as sql:
            sql.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value or ""))

    def copy_to(self, path: Path) -> None:
        """A consistent copy, while writing goes on."""
        with self._reader() as reader, contextlib.closing(sqlite3.connect(path)) as copy:
            reader.backup(copy)

    def give_back_space(self) -> None:
        with self._write_lock:
            self._writer.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._write_lock:
            while self._idle:
                self._idle.pop().close()
            self._writer.close()

    @contextlib.contextmanager
    def _reader(self) -> Iterator[sqlite3.Connection]:
        try:
            reader = self._idle.pop()
        except IndexError:
            reader = self._connect()
        try:
            yield reader
        finally:
            self._idle.append(reader)


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit, and a migration must be one transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
