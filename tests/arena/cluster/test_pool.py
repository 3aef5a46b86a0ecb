"""The pool on plain `dask scheduler` and `dask worker`, with several threads in the worker."""

import contextlib
import random
import re
import signal
from collections import namedtuple
from dataclasses import replace
from importlib.metadata import version

import distributed
import pytest

from crazy8_arena.bots.manifest import read_package
from crazy8_arena.cluster.pool import ClusterPool
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import TimeControl, one_match
from crazy8_arena.match.referee import play_heat
from crazy8_sdk.game.rules import Rules
from support.bots import write_bot
from support.cli import wait_until
from support.cluster import PATIENT, Cluster
from support.containers import isolated_spec, may_build
from support.matches import Bots, sample
from support.pythons import SDK_NEEDS, python_for_bots, site_packages

THREADS = 3
Plain = namedtuple("Plain", "address scheduler worker")


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with contextlib.closing(Cluster(tmp_path_factory.mktemp("plain"))) as cluster:
        scheduler = cluster.plain_scheduler()
        yield Plain(scheduler.address, scheduler, cluster.plain_worker(scheduler.address, THREADS))


@pytest.fixture
def pool(plain):
    with contextlib.closing(ClusterPool(plain.address)) as pool:
        yield pool


def job(bot, deals=20):
    return one_match("test", Rules(), "the-seed", (bot, sample("random")), range(deals), TimeControl(**PATIENT))


def submit(pool, job):
    return pool.submit(job, lambda games: None)


def test_a_bot_that_speaks_lines_plays_as_it_does_here(pool, tmp_path):
    match = job(Bots(tmp_path).lines())
    result = submit(pool, match).result()
    assert result == play_heat(match)
    assert not result.matches[0].faults


def test_a_large_bot_is_sent_once_and_needs_no_shared_disk(pool, plain, tmp_path):
    script = write_bot(tmp_path / "big" / "bot.py", top="print(os.path.getsize('weights/model.bin'))")
    model = script.parent / "weights" / "model.bin"
    model.parent.mkdir()
    model.write_bytes(random.Random(1).randbytes(50 << 20))
    match = job(read_package(script.parent))
    expected = play_heat(match)
    assert expected.seats[0].log.strip() == str(50 << 20)

    assert pool.capacity() == THREADS
    earlier = len(plain.worker.log.read_text())
    together = [submit(pool, match) for _ in range(THREADS)]
    assert [each.result() for each in together] == [expected] * THREADS
    assert plain.worker.log.read_text()[earlier:].count("out-of-band function 'keep'") <= 2  # it and its opponent

    model.unlink()
    script.unlink()
    assert submit(pool, match).result() == expected
    assert "the-seed" not in plain.worker.log.read_text()


def test_a_knockout_plays_as_it_does_here(plain, arena_on):
    played = []
    for address in (plain.address, None):
        with arena_on(address) as client:
            cup = client.knockout(["saver", "greedy", "random"], deals=5, seed="s", clock=PATIENT).wait()
            played.append((cup.ties(), list(cup.records())))
    assert played[0] == played[1]


def test_results_leave_the_cluster_once_they_have_arrived(pool, plain):
    submit(pool, job(sample("greedy"))).result()
    with distributed.Client(plain.address, set_as_default=False) as observer:
        wait_until(lambda: not observer.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)), "no tasks")
        wait_until(lambda: not any(observer.run(lambda dask_worker: len(dask_worker.data)).values()), "no results")


def test_progress_is_reported_during_a_match(pool):
    heard = []
    match = pool.submit(job(sample("random"), deals=1_000_000), heard.append)
    wait_until(lambda: heard, "progress")
    pool.abort(match)
    assert 0 < heard[0] < 1_000_000


def test_aborting_ends_only_that_match_and_frees_its_place(pool, gate):
    gate.shut()
    match = job(read_package(gate.bot.parent))
    first = submit(pool, match)
    aborted = gate.holds(1)
    others = [submit(pool, match) for _ in range(THREADS)]
    gate.holds(THREADS)
    pool.abort(first)
    wait_until(lambda: not aborted & gate.held(), "its bot to end")
    gate.holds(THREADS)
    gate.open()
    assert [each.result().matches[0].faults for each in others] == [[]] * THREADS


def test_a_scheduler_that_goes_silent_counts_as_lost_until_it_answers(pool, plain, gate, monkeypatch):
    gate.shut()
    match = submit(pool, job(read_package(gate.bot.parent)))
    gate.holds(1)
    with monkeypatch.context() as patch:
        patch.setattr("crazy8_arena.cluster.link._SILENCE_TIMEOUT", 1.0)
        plain.scheduler.process.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(ArenaFailure, match="its scheduler was lost"):
                match.result()
        finally:
            plain.scheduler.process.send_signal(signal.SIGCONT)
    gate.holds(0)
    wait_until(pool.capacity, "the pool to reconnect")
    assert len(submit(pool, job(sample("greedy"))).result().matches[0].records) == 20


def test_files_that_do_not_match_their_hash_are_not_played(pool, plain, caplog):
    with pytest.raises(ArenaFailure, match="do not match their hash"):
        submit(pool, job(replace(sample("greedy"), hash="0" * 64))).result()
    assert f"A heat failed on worker {plain.worker.address}: the files" in caplog.text


def test_your_own_bot_does_not_pay_for_what_a_worker_lacks(pool, tmp_path):
    bot = read_package(write_bot(tmp_path / "needy" / "bot.py", top="import only_on_my_laptop").parent)
    with pytest.raises(ArenaFailure, match=r"(?s)worker tcp://.*cannot start there.*only_on_my_laptop"):
        submit(pool, job(bot)).result()


def test_an_isolated_bot_pays_only_if_it_cannot_start_on_the_arena_either(pool, plain, tmp_path, caplog):
    spec = isolated_spec("sandbox")

    def play(name, top):
        bot = read_package(write_bot(tmp_path / name / "bot.py", top=top).parent)
        return submit(pool, replace(job(bot), runner=spec)).result().matches[0]

    assert {fault.seat for fault in play("broken", "import nowhere").faults} == {0}
    assert not caplog.text
    # Only a worker keeps bots in a folder of that name.
    assert play("needy", "if 'crazy8-bots' in open('/proc/self/mountinfo').read(): sys.exit('no Java')").faults == []
    assert re.search(f"played here.*{plain.worker.address}.*no Java", caplog.text)


def test_a_bot_that_only_fails_to_restart_is_charged_as_it_would_be_here(pool, tmp_path):
    mark = str(tmp_path / "crashed")
    choose = f"""
        if len(view.hand) == 3:
            open({mark!r}, "w").close()
            os._exit(1)
        return view.legal[0]
    """
    bot = write_bot(tmp_path / "once" / "bot.py", choose, top=f"assert not os.path.exists({mark!r})")
    result = submit(pool, job(read_package(bot.parent))).result()
    assert result.seats[0].start_error and {fault.seat for fault in result.matches[0].faults} == {0}


def test_a_worker_whose_bots_lack_a_promised_library_is_refused_until_it_is_installed(plain, monkeypatch, tmp_path):
    python = python_for_bots(tmp_path / "venv", *SDK_NEEDS, "numpy*")
    spec = isolated_spec("sandbox", python=str(python))
    monkeypatch.setenv("ARENA_CLUSTER_WAIT", "0")
    monkeypatch.setattr(
        "crazy8_arena.runners.sandbox.runner.SandboxRunner.libraries",
        lambda _: {"NumPy": version("numpy"), "Only_Here": "1", "uv": "1"},
    )
    match = replace(job(sample("greedy")), runner=spec)
    with contextlib.closing(ClusterPool(plain.address)) as pool, pytest.raises(ArenaFailure, match=r"has: only-here$"):
        submit(pool, match).result()

    (installed := site_packages(python) / "only_here-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: only.here\nVersion: 1\n")
    with contextlib.closing(ClusterPool(plain.address)) as pool:
        assert submit(pool, match).result().matches[0].faults == []


@may_build
def test_the_docker_runner_plays_the_same_games(pool):
    match = job(sample("greedy"))
    assert submit(pool, replace(match, runner=isolated_spec("docker"))).result() == play_heat(match)


def test_cancelling_a_tournament_ends_its_bots(plain, gate, arena_on):
    gate.shut()
    with arena_on(plain.address) as client:
        tournament = client.run(bots=[gate.bot, "random"], deals=20, clock=PATIENT)
        gate.holds(2)
        assert tournament.cancel().info.status == "cancelled"
        gate.holds(0)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_bots_end_with_the_command_that_started_them(plain, gate, cli, stop):
    gate.shut()
    clock = "\n".join(f"{key} = {value}" for key, value in PATIENT.items())
    (cli.folder / "cup.toml").write_text(f"bots = ['gated', 'random']\ndeals = 20\n[clock]\n{clock}")
    command, log = cli.start("run", "cup.toml", "--cluster", plain.address.removeprefix("tcp://"))
    gate.holds(2)
    command.send_signal(stop)
    command.wait(60)
    gate.holds(0)
    if stop == signal.SIGINT:
        assert log.read_text().splitlines()[2:] == ["Interrupted. Continue it with: arena resume t1"]
        gate.open()
        assert [row["games"] for row in cli.json("resume", "--cluster", plain.address)] == [40, 40]
