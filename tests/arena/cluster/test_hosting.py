"""`arena serve --cluster`, with TLS and the sandbox."""

import contextlib

import psutil
import pytest

from crazy8_arena.cluster import certificates
from crazy8_arena.cluster.pool import ClusterPool
from crazy8_arena.errors import ArenaFailure
from crazy8_sdk import ArenaError, Client
from support.bots import write_bot
from support.cli import wait_until
from support.cluster import Cluster, free_port
from support.containers import need_program, need_sandbox


@pytest.fixture
def secure(tmp_path):
    need_program("openssl")
    certificates.create(tmp_path / "tls", days=1)
    with contextlib.closing(Cluster(tmp_path / "cluster", ARENA_CLUSTER_TLS=str(tmp_path / "tls"))) as cluster:
        yield cluster


def test_a_server_isolates_bots_on_workers_and_outlives_its_scheduler(secure, cli, tmp_path):
    need_sandbox()
    port = free_port()
    scheduler = secure.scheduler(port)
    assert scheduler.address == f"tls://127.0.0.1:{port}"
    worker = secure.worker(scheduler.address)
    server = cli.serve("--cluster", scheduler.address, "--runner", "sandbox", ARENA_CLUSTER_TLS=str(tmp_path / "tls"))
    for node in (scheduler, worker):
        listening = [each for each in psutil.Process(node.process.pid).net_connections() if each.status == "LISTEN"]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}

    peek = f"print(os.uname().nodename, os.path.exists({str(tmp_path / 'tls')!r}))"
    with Client(server.address, token=cli("token", "create", "ada", "--admin").stdout) as client:
        client.submit(write_bot(tmp_path / "mine.py", top=peek))
        first = client.run(bots=["mine", "greedy"], deals=10).wait()
        assert (first.info.games_played, first.info.faults) == (20, 0)
        assert worker.descendants()
        assert "bot False" in cli("logs", "mine").stdout

        scheduler.kill()
        wait_until(lambda: client.info().workers == 0, "the server to notice")
        second = client.run(bots=["mine", "greedy"], deals=10)
        with pytest.raises(ArenaError, match="the cluster is down"):
            second.wait()

        secure.scheduler(port)
        worker.says("Joined as", times=2)
        wait_until(lambda: client.tournament(second.id).info.status == "finished", "the tournament to resume")
        assert client.tournament(second.id).info.faults == 0
    assert "Lost the scheduler" in server.log.read_text()
    assert "Traceback" not in server.log.read_text()


@pytest.mark.thorough
def test_a_server_carries_on_once_unfit_workers_are_replaced(cluster, cli, tmp_path):
    need_sandbox()
    scheduler = cluster.scheduler()
    unfit = cluster.worker(scheduler.address, PATH=str(tmp_path))
    server = cli.serve("--cluster", scheduler.address, "--runner", "sandbox", ARENA_CLUSTER_WAIT="0.2")
    with Client(server.address, token=cli("token", "create", "ada", "--admin").stdout) as client:
        tournament = client.run(bots=["random", "greedy"], deals=5)
        with pytest.raises(ArenaError, match=r"(?s)is unfit.*needs bubblewrap"):
            tournament.wait()
        unfit.kill()
        cluster.worker(scheduler.address)
        wait_until(lambda: client.tournament(tournament.id).info.status == "finished", "the tournament to resume")
        info = client.tournament(tournament.id).info
        assert (info.games_played, info.faults) == (10, 0)


def test_only_holders_of_the_certificates_get_in(secure, tmp_path, monkeypatch):
    scheduler = secure.scheduler()
    with pytest.raises(ArenaFailure, match="both use the same certificates or none"):
        ClusterPool(scheduler.address.replace("tls:", "tcp:"))

    other = tmp_path / "other"
    certificates.create(other, days=1)
    monkeypatch.setenv("ARENA_CLUSTER_TLS", str(other))
    with pytest.raises(ArenaFailure, match="its certificate is not accepted"):
        ClusterPool(scheduler.address)
    secure.worker(scheduler.address, wait=False, ARENA_CLUSTER_TLS=str(other)).says("certificate is not accepted")

    # This one trusts the scheduler, which does not trust it.
    (other / "ca.pem").write_bytes((tmp_path / "tls" / "ca.pem").read_bytes())
    with pytest.raises(ArenaFailure, match="both use the same certificates or none"):
        ClusterPool(scheduler.address)

    monkeypatch.setenv("ARENA_CLUSTER_TLS", str(tmp_path / "tls"))
    with contextlib.closing(ClusterPool(scheduler.address)) as pool:
        assert pool.capacity() == 0
