"""`Client.local()`: a data folder's arena, shared with commands, a server and other clients."""

import contextlib
import gc
import subprocess
import sys

import pytest

from crazy8_arena.server.locks import FolderLock
from crazy8_arena.store.store import Store
from crazy8_sdk import ArenaError, Bot, Client
from support.cli import wait_until


def is_free(data):
    with contextlib.closing(FolderLock(data)) as lock:
        return lock.try_to_own()


def wait_until_free(data):
    wait_until(lambda: is_free(data), "the arena to stop")


def test_it_shares_the_commands_folder_and_frees_it(cli, monkeypatch):
    monkeypatch.chdir(cli.folder)
    monkeypatch.delenv("ARENA_DATA", raising=False)
    monkeypatch.setenv("ARENA_SERVER", "127.0.0.1:1")
    with Client.local(workers=1) as arena:
        tournament = arena.run(bots=["greedy", "random"], deals=2).wait()
        assert [row["mu"] for row in cli.json("ratings")] == [row.mu for row in tournament.ratings()]
    assert is_free(cli.folder / "arena-data")
    with pytest.raises(ArenaError, match="has been closed"):
        tournament.ratings()

    # As when a cell is run again: the first client is dropped while the second uses its arena
    monkeypatch.setenv("ARENA_DATA", str(cli.folder / "arena-data"))
    monkeypatch.chdir(cli.folder.parent)
    arena = Client.local(workers=1)
    arena = Client.local()
    tournament = arena.tournament()
    del arena
    gc.collect()
    assert len(tournament.games()) == 4
    del tournament
    gc.collect()
    wait_until_free(cli.folder / "arena-data")


def test_a_killed_kernel_leaves_a_tournament_to_resume(tmp_path):
    script = (
        "import os, sys\nfrom crazy8_sdk import Client\n"
        "playing = Client.local(sys.argv[1], workers=1).run(bots=['search', 'random'], deals=5000)\nos._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    wait_until_free(tmp_path)
    with contextlib.closing(Store(tmp_path, create=False)) as store:
        assert store.tournaments.get(1).status == "interrupted"


def test_it_joins_a_server_as_its_owner(cli, sandbox):
    class Mine(Bot):
        def choose(self, view):
            return view.legal[0]

    server = cli.serve("--workers", 1)
    with Client.local(cli.data) as arena:
        about = arena.info(languages=False)
        assert about.hosted and about.admin
        assert arena.submit(Mine, name="entered").bot == "entered"
        assert arena.run(bots=[Mine, "entered"], deals=1).wait().info.faults == 0
    assert server.process.poll() is None


def test_bad_arguments_are_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ArenaError, match=r"cannot use .*file as the data folder") as refusal:
        Client.local(tmp_path / "file")
    assert refusal.value.bad_input
    with pytest.raises(ArenaError, match="workers must be"):
        Client.local(tmp_path, workers=0)
