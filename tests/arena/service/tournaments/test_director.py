"""The arena stays usable when its disk is full or its workers are busy, and tournaments can be found by name."""

import pytest

from crazy8_sdk import ArenaError
from support.bots import write_bot
from support.cli import wait_until


def start_held(client, tmp_path):
    """A tournament that fills every worker, until the returned file exists."""
    gate, entered = tmp_path / "gate", tmp_path / "entered"
    wait = f"open({str(entered)!r}, 'w').close()\nwhile not os.path.exists({str(gate)!r}):\n    time.sleep(0.05)"
    bot = write_bot(tmp_path / "held.py", f"{wait}\nreturn view.legal[0]")
    tournament = client.run(bots=[bot, "random"], deals=8, deals_per_match=4, seed=1, clock={"move_ms": 500_000})
    wait_until(entered.exists, "the first move")
    return tournament, gate


def test_a_store_that_takes_no_writes_pauses_the_tournament_until_it_does(local_arena, tmp_path):
    arena, client = local_arena
    tournament, gate = start_held(client, tmp_path)
    with arena.store.database.write() as writer:
        pass
    writer.execute("PRAGMA query_only = ON")
    gate.touch()
    with pytest.raises(ArenaError, match=r"was paused: cannot write to .*arena-data"):
        tournament.wait()
    assert client.resume().info.status == "paused"
    writer.execute("PRAGMA query_only = OFF")
    assert client.resume().wait().info.games_played == 16


def test_a_check_does_not_wait_behind_matches(client, tmp_path):
    tournament, _ = start_held(client, tmp_path)
    assert client.check("saver", ["classic"], [2]).passed
    assert tournament.refresh().info.matches_played == 0


@pytest.mark.parametrize("name", ["ladder", "T1", " 7 "])
def test_a_name_may_not_read_as_an_id(client, name):
    with pytest.raises(ArenaError, match="would be taken for a tournament's id"):
        client.run(bots=["saver", "random"], name=name)
    assert client.tournaments() == []


def test_a_file_named_like_an_id_still_runs(client, tmp_path):
    (tmp_path / "2027.toml").write_text('bots = ["saver", "random"]\ndeals = 1')
    assert client.run("2027.toml").wait().id == client.tournament("2027.toml").id
