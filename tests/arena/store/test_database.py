import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.store import database
from crazy8_arena.store.database import Database


def with_migration(monkeypatch, folder, script):
    (folder / "next.sql").write_text(script)
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, folder / "next.sql"])


def test_a_migration_keeps_what_was_stored_and_an_older_release_refuses_it(tmp_path, monkeypatch):
    with closing(Database(tmp_path / "db")) as old:
        old.set_setting("colour", "green")
    with monkeypatch.context() as patch:
        with_migration(patch, tmp_path, "ALTER TABLE settings ADD COLUMN extra DEFAULT 7;\n")
        with closing(Database(tmp_path / "db")) as new:
            assert (new.setting("colour"), new.value("SELECT extra FROM settings")) == ("green", 7)
    with pytest.raises(ArenaFailure, match="written by a newer release"):
        Database(tmp_path / "db")


def test_a_migration_that_fails_changes_nothing(tmp_path, monkeypatch):
    Database(tmp_path / "db").close()
    with monkeypatch.context() as patch:
        with_migration(patch, tmp_path, "DELETE FROM settings;\nnonsense;\n")
        with pytest.raises(ArenaFailure, match="syntax error"):
            Database(tmp_path / "db")
    with closing(Database(tmp_path / "db")) as unchanged:
        assert unchanged.setting("arena_id")


def test_many_can_open_a_new_store_at_once(tmp_path):
    def arena_id(_):
        with closing(Database(tmp_path / "db")) as opened:
            return opened.setting("arena_id")

    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(arena_id, range(8)))) == 1


def test_a_write_is_all_or_nothing(tmp_path):
    with closing(Database(tmp_path / "db")) as opened:
        with pytest.raises(sqlite3.IntegrityError), opened.write() as sql:
            opened.set_setting("colour", "green")
            sql.execute("INSERT INTO settings VALUES ('colour', 'red')")
        assert opened.setting("colour") is None


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "db").write_text("my notes " * 100)
    with pytest.raises(ArenaFailure, match=r"cannot open .*db: file is not a database"):
        Database(tmp_path / "db")
    assert (tmp_path / "db").read_text() == "my notes " * 100


def test_an_old_sqlite_is_named_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(ArenaFailure, match=r"needs SQLite 3\.36 or later, and this Python has 3\.34\.1"):
        Database(tmp_path / "arena.db")
    assert not list(tmp_path.iterdir())
