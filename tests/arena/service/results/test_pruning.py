"""Which bots' files `prune` frees, and which it must keep."""

import contextlib
import os
import zipfile

import pytest

from crazy8_arena.bots.manifest import read_package
from crazy8_arena.errors import OverLimit
from crazy8_arena.service.bots.uploads import Uploads
from crazy8_arena.service.people.access import Caller
from crazy8_arena.store import backup
from crazy8_arena.store.ladder import LadderRecord
from crazy8_arena.store.store import Store
from crazy8_sdk.client.packing import LocalBot
from support.bots import write_bot
from support.hosting import refused
from support.stored_games import stored_tournament


def staged(folder, mark):
    return read_package(write_bot(folder / "bot" / "bot.py", top=f"MARK = {mark!r}").parent)


def add(store, name, mark, submit=False):
    with store.packages.staging() as staging:
        store.packages.keep(package := staged(staging, mark))
        return (store.bots.submit if submit else store.bots.snapshot)(name, "local", package.hash, True)


def hashes(*versions):
    return {version.entrant.hash for version in versions}


def test_only_files_that_nothing_needs_are_freed(local_arena):
    arena, client = local_arena
    store = arena.store
    old, resumable, house, shared, unplayed, newest = (add(store, "mine", mark) for mark in range(6))
    twin = add(store, "twin", 3)
    superseded, withdrawn = add(store, "entry", "a", submit=True), add(store, "entry", "b", submit=True)
    draft = add(store, "entry", "c")
    client.withdraw("entry")
    store.ladder.save(LadderRecord("Term", [house.id], {}, [2]))
    stored_tournament(store, [old, superseded])
    stored_tournament(store, [resumable, twin], status="interrupted", matches=1)
    (store.packages.folder / "my notes").mkdir()
    everything, ratings = store.packages.stored(), client.tournament("t1").ratings()

    assert client.admin.prune(1).versions == 0
    counted = client.admin.prune(0, dry_run=True)
    assert store.packages.stored() == everything
    assert client.admin.prune(0) == counted and counted.versions == 3 and counted.version_bytes > 300
    assert everything - store.packages.stored() == hashes(old, unplayed, superseded)
    assert store.packages.stored() == hashes(resumable, house, shared, newest, withdrawn, draft)
    assert (store.packages.folder / "my notes").exists()

    assert client.tournament("t1").ratings() == ratings
    assert client.resume("t2").wait().info.faults == 0
    client.download("entry", "entry.zip")
    for attempt in (lambda bot: client.download(bot, "x.zip"), lambda bot: client.run(bots=[bot, "random"])):
        with refused("NOT_FOUND", "the files of mine@1 have been pruned"):
            attempt("mine@1")
    assert add(store, "mine", 0) == old
    client.download("mine@1", "again.zip")


def test_an_old_version_stays_while_its_games_do(local_arena):
    arena, client = local_arena
    store = arena.store
    played, _, newest = (add(store, "mine", mark) for mark in range(3))
    with store.database.write() as sql:
        sql.execute("UPDATE versions SET created = '2020-01-01T00:00:00Z'")
    stored_tournament(store, [played, newest])
    assert client.admin.prune(1).versions == 1
    assert store.packages.stored() == hashes(played, newest)


def test_what_a_request_is_using_stays_until_it_ends(local_arena):
    arena, client = local_arena
    store = arena.store
    asked_for, newest = add(store, "mine", 1), add(store, "mine", 2)
    with store.packages.staging() as staging:
        store.packages.get(asked_for.entrant.hash)
        store.packages.keep(staged(staging, "kept, but not yet in the database"))
        assert client.admin.prune(0).versions == 0
    assert client.admin.prune(0).versions == 2
    assert store.packages.stored() == hashes(newest)


def test_a_backup_that_pruning_overtakes_is_whole(local_arena, tmp_path, monkeypatch):
    arena, client = local_arena
    old, newest = add(arena.store, "mine", 1), add(arena.store, "mine", 2)
    stored_tournament(arena.store, [old, newest])
    files_in = backup.files_in
    monkeypatch.setattr(backup, "files_in", lambda folder: (files_in(folder), client.admin.prune(0))[0])
    client.admin.backup(tmp_path / "backup.zip")
    assert zipfile.Path(tmp_path / "backup.zip", f"bots/{newest.entrant.hash}/bot.py").exists()
    backup.restore_backup(tmp_path / "backup.zip", tmp_path / "restored")
    with contextlib.closing(Store(tmp_path / "restored")) as restored:
        assert restored.tournaments.get(1).pruned and restored.packages.stored() == hashes(newest)


def test_freed_files_leave_room_in_the_quota(local_arena, tmp_path):
    arena, client = local_arena
    store, uploads = arena.store, Uploads(100, arena.store, stored_mb=1)

    def upload():
        path = write_bot(tmp_path / "mine.py", top=f"# {os.urandom(200_000).hex()}")
        with store.packages.staging() as staging:
            bots = uploads.receive(Caller("ann"), LocalBot("mine", path).pieces(), staging)
            arena.catalogue.keep(list(bots.values()))

    upload(), upload()
    with pytest.raises(OverLimit):
        upload()
    client.admin.prune(0)
    upload()
