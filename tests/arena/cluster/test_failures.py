"""Workers and schedulers that die, and workers that cannot play."""

import re
import shutil
from pathlib import Path

import pytest

import crazy8_arena
from crazy8_sdk import ArenaError
from support.cli import wait_until
from support.cluster import PATIENT, games_of
from support.containers import need_sandbox
from support.processes import running


def settings(gate):
    return {"bots": [gate.bot, "random"], "deals": 60, "deals_per_match": 20, "seed": "s", "clock": PATIENT}


def all_end(pids):
    wait_until(lambda: not running(pids), "the processes to end")


def test_a_worker_is_killed_and_another_joins_and_the_games_equal_a_local_run(cluster, gate, arena_on, caplog):
    with arena_on() as client:
        expected = games_of(client.run(**settings(gate)).wait())
    scheduler = cluster.scheduler()
    doomed = cluster.worker(scheduler.address)
    gate.shut()
    with arena_on(scheduler.address) as client:
        tournament = client.run(**settings(gate))
        gate.holds(1)
        late = cluster.worker(scheduler.address)
        (kept,) = gate.holds(2) & late.descendants()

        orphans = doomed.descendants()
        doomed.kill()
        all_end(orphans)
        assert gate.held() == {kept}

        gate.open()
        games = games_of(tournament.wait())
    assert len(games) == 120
    assert not any(game["faults"] for game in games)
    assert games == expected
    assert f"A heat failed on worker {doomed.address}: it left the cluster" in caplog.text
    assert "refused" not in caplog.text

    rest = late.descendants()
    late.process.terminate()
    assert late.process.wait(60) == 0
    all_end(rest)
    assert "Traceback" not in late.log.read_text()


def test_losing_the_scheduler_pauses_the_tournament_which_resumes_locally(cluster, gate, arena_on, tmp_path, caplog):
    scheduler = cluster.scheduler()
    cluster.worker(scheduler.address)
    many = settings(gate) | {"deals": 120}
    with arena_on(scheduler.address, tmp_path / "data") as client:
        tournament = client.run(**many)
        next(info for info in tournament.watch() if info.matches_played)
        gate.shut()
        held = gate.holds(1)
        scheduler.kill()
        with pytest.raises(ArenaError, match=rf"down \({scheduler.address}\): its scheduler was lost"):
            tournament.wait()
        assert tournament.info.status == "paused"
        assert 0 < tournament.info.games_played < 240
    all_end(held)
    assert "refused" not in caplog.text

    gate.open()
    with arena_on(data=tmp_path / "data") as client:
        resumed = games_of(client.resume().wait())
        assert resumed == games_of(client.run(**many).wait())


def test_unfit_workers_are_refused_with_the_reason_and_play_nothing(cluster, arena_on, tmp_path, monkeypatch, caplog):
    need_sandbox()
    monkeypatch.setenv("ARENA_CLUSTER_WAIT", "0.2")
    scheduler = cluster.scheduler()
    with arena_on(scheduler.address) as client:
        tournament = client.run(bots=["random", "greedy"], deals=5, runner="sandbox")
        with pytest.raises(ArenaError, match=r"no workers for 0\.2 s; start one with `arena cluster worker`"):
            tournament.wait()
        assert "The cluster has no worker that can play" in caplog.text

        other = tmp_path / "other"
        shutil.copytree(Path(crazy8_arena.__file__).parent, other / "crazy8_arena")
        with (other / "crazy8_arena" / "match" / "referee.py").open("a") as source:
            source.write("MOST_OPEN_GAMES = 7\n")
        stranger = cluster.worker(scheduler.address, PYTHONPATH=str(other))
        bare = cluster.worker(scheduler.address, PATH=str(tmp_path))
        wait_until(lambda: f"{stranger.address} is refused" in caplog.text, "the refusal")
        wait_until(lambda: client.info().workers == 1, "the other worker")

        with pytest.raises(ArenaError) as paused:
            client.resume().wait()
        versions = rf"{stranger.address}: it has crazy8-arena (.+), but the arena has (.+); install the same"
        assert len(set(re.search(versions, str(paused.value)).groups())) == 2
        assert f"{bare.address}: it cannot use the sandbox runner: the sandbox runner needs bubblewrap" in str(
            paused.value
        )
        assert client.tournament().info.games_played == 0
        assert not stranger.descendants() | bare.descendants()

        assert client.run(bots=["random", "greedy"], deals=5, runner="process").wait().info.games_played == 10
        assert not stranger.descendants()
