"""What is particular to the sandbox runner."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.runners.sandbox.runner import SandboxRunner
from support.containers import ROOT, need_program, need_sandbox, run
from support.probes import FIRST_LEGAL, eventually
from support.pythons import SDK_NEEDS, python_for_bots, site_packages


@pytest.fixture
def bench(make_bench):
    return make_bench("sandbox")


@pytest.fixture
def venv(tmp_path):
    """An organiser's environment for bots, with nothing in it yet."""
    return python_for_bots(tmp_path / "venv").parent.parent


def test_without_bubblewrap_it_says_what_to_install(monkeypatch, tmp_path):
    need_sandbox()
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ArenaFailure, match="apt install bubblewrap"):
        SandboxRunner(RunnerSpec("sandbox")).check()


def test_without_the_right_to_make_namespaces_it_points_to_apparmor(monkeypatch, tmp_path):
    need_sandbox()
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ArenaFailure, match=r"(?s)uid map.*AppArmor"):
        SandboxRunner(RunnerSpec("sandbox")).check()


def test_a_bubblewrap_that_is_setuid_still_limits_scratch_files(make_bench, monkeypatch, tmp_path):
    refusal = "echo 'bwrap: The --size option is not permitted in setuid mode' >&2; exit 1"
    script = f'#!/bin/sh\ncase " $* " in *" --size "*) {refusal};; esac\nexec {need_program("bwrap")} "$@"'
    (tmp_path / "bwrap").write_text(script)
    (tmp_path / "bwrap").chmod(0o755)
    need_sandbox()
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    probe = make_bench("sandbox").start("""
        say([works(write, "/tmp/small", 1), works(write, "/tmp/large", 9)])
        time.sleep(0.2)
        for number in range(30):
            write(f"/tmp/{number}", 7)
        time.sleep(600)
    """)
    assert probe.said() == [True, False]
    assert probe.exit().out_of_memory


def test_a_python_built_for_old_kernels_runs_bots(make_bench, venv):
    (site_packages(venv / "bin/python") / "old.pth").write_text("import os; vars(os).pop('pidfd_open', None)")
    probe = make_bench("sandbox", python=str(venv / "bin/python")).start("say(hasattr(os, 'pidfd_open')); sys.exit(3)")
    assert probe.said() is False
    assert probe.exit().description == "exited with status 3"


def test_files_missing_from_the_store_are_not_the_bots_fault(bench):
    package = bench.files({}, entry="bot.py")
    package.folder.rmdir()
    with pytest.raises(ArenaFailure, match="cannot make a sandbox"):
        bench.play(package)


def test_a_python_that_cannot_run_bots_is_refused_with_advice(venv):
    need_sandbox()
    with pytest.raises(ArenaFailure, match=r"cannot run .*absent, the Python for bots"):
        SandboxRunner(RunnerSpec("sandbox", python=str(venv / "absent"))).check()
    with pytest.raises(ArenaFailure, match=r"(?s)No module named.*Install grpcio"):
        SandboxRunner(RunnerSpec("sandbox", python=str(venv / "bin/python"))).check()


def test_a_python_that_is_too_old_or_lacks_numpy_is_refused(tmp_path):
    need_sandbox()
    python = python_for_bots(tmp_path / "venv", *SDK_NEEDS)
    with pytest.raises(ArenaFailure, match=r"(?s)No module named 'numpy'.*Install grpcio, protobuf and numpy"):
        SandboxRunner(RunnerSpec("sandbox", python=str(python))).check()
    (site_packages(python) / "older.pth").write_text("import sys; sys.version_info = (3, 10, 12)")
    with pytest.raises(ArenaFailure, match=r"it is Python 3\.10, and bots need 3\.11 or later$"):
        SandboxRunner(RunnerSpec("sandbox", python=str(python))).check()


@pytest.mark.parametrize("kernel", ["5.4.0-216-generic", "5.10+unreleased-amd64", "4.19.0", "5.9_1", "5.13rc2"])
def test_an_old_kernel_is_refused_however_its_version_is_written(monkeypatch, kernel):
    need_sandbox()
    monkeypatch.setattr(os, "uname", lambda: os.uname_result(("Linux", "host", kernel, "", "x86_64")))
    with pytest.raises(ArenaFailure, match=r"needs Linux 5\.14 or later"):
        SandboxRunner(RunnerSpec("sandbox")).check()


def test_an_organiser_adds_libraries_with_another_python(make_bench, tmp_path):
    python = python_for_bots(tmp_path / "venv", *SDK_NEEDS)
    (site_packages(python) / "card_counting.py").write_text("")
    bench = make_bench("sandbox", python=str(python))
    result = bench.play(bench.player("import card_counting" + FIRST_LEGAL))
    assert (result.start_errors, result.faults) == ([None, None], [])


def test_a_python_installed_behind_a_linked_folder_is_the_one_that_runs(make_bench, tmp_path):
    (tmp_path / "latest").symlink_to(sys.base_prefix)
    run(tmp_path / "latest/bin/python3", "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    bench = make_bench("sandbox", python=str(python))
    assert bench.start("say(sys.version)").said() == run(python, "-c", "import sys; print(sys.version)")


@pytest.mark.parametrize("place", [".", "lib"])
def test_a_data_folder_within_the_bots_python_stays_hidden(make_bench, venv, place):
    bench = make_bench("sandbox", venv / place, python=str(venv / "bin/python"))
    (bench.data / "arena.db").write_text("hidden cards")
    paths = [str(bench.data / "arena.db"), str(venv / "pyvenv.cfg")]
    assert bench.start(f"say([os.path.exists(path) for path in {paths}])").said() == [False, True]


def test_swapping_the_socket_later_does_not_redirect_the_arena(bench, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "s")
    bench.enter_context(socket.create_server(path, family=socket.AF_UNIX))
    probe = bench.start(f"""
        server = socket.create_server(SOCKET, family=socket.AF_UNIX)
        server.accept()
        os.remove(SOCKET)
        os.symlink({path!r}, SOCKET)
        say(0)
        server.accept()[0].send(b"the bot")
        time.sleep(600)
    """)
    address = eventually(probe.bot.address)
    probe.said()
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(30)
        connection.connect(address.removeprefix("unix:"))
        assert connection.recv(64) == b"the bot"


def test_memory_that_no_process_would_be_charged_for_is_refused(bench):
    probe = bench.start("""
        import ctypes, mmap
        zero = os.open("/dev/zero", os.O_RDWR)
        segment = ctypes.CDLL(None).shmget(0, 4096, 0o1600) >= 0
        say([works(os.memfd_create, "x"), works(mmap.mmap, -1, 4096), works(mmap.mmap, zero, 4096), segment])
    """)
    assert probe.said() == [False] * 4


def test_ordinary_concurrency_works(bench):
    probe = bench.start("""
        import multiprocessing, sqlite3
        with multiprocessing.get_context("fork").Pool(2) as pool, sqlite3.connect("/tmp/cache.db") as cache:
            cache.execute("create table seen (card)")
            say([pool.map(abs, [-1, -2]), open("/dev/zero", "rb").read(2).hex()])
    """)
    assert probe.said() == [[1, 2], "0000"]


def test_two_bots_cannot_talk_through_a_lock(bench):
    package = bench.program("""
        import fcntl
        file = open("/bot/probe.py")
        say(works(fcntl.flock, file, fcntl.LOCK_EX | fcntl.LOCK_NB))
        time.sleep(600)
    """)
    assert [bench.start(package).said() for _ in range(2)] == [True, True]


def test_a_bot_is_confined_to_a_core_only_once_it_could_use_more(bench):
    probe = bench.start("""
        time.sleep(0.2)
        at_first = len(os.sched_getaffinity(0))
        subprocess.Popen(["sleep", "600"])
        while len(os.sched_getaffinity(0)) > 1:
            time.sleep(0.01)
        os.sched_setaffinity(0, range(os.cpu_count()))
        say([at_first, len(os.sched_getaffinity(0))])
    """)
    assert probe.said() == [len(os.sched_getaffinity(0)), 1]


@pytest.mark.skipif(os.getuid() != 0, reason="the other tests already run as an ordinary user")
@pytest.mark.parametrize("chosen", ["test_isolation.py", pytest.param(".", marks=pytest.mark.thorough)])
def test_it_all_holds_for_an_ordinary_user(chosen):
    """Runs these tests again as another user, with a view of the host that lets that user reach this Python."""
    need_sandbox()
    needed = {Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve(), ROOT}
    closed = {parent for path in needed for parent in path.parents if not parent.stat().st_mode & 0o001}
    view = [word for parent in sorted(closed) for word in ("--tmpfs", parent)]
    view += [word for path in sorted(needed) for word in ("--dir", path.parent, "--ro-bind", path, path)]
    nobody = (need_program("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups", "--inh-caps=-all")
    tests = (sys.executable, "-m", "pytest", "-q", "-n0", "-p", "no:cacheprovider", "-k", "sandbox and not rust")
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, 65534, 65534)
        environment = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, "CI": "true"}
        command = [
            "bwrap",
            "--dev-bind",
            "/",
            "/",
            *view,
            "--chdir",
            home,
            *nobody,
            *tests,
            Path(__file__).parent / chosen,
        ]
        answer = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert answer.returncode == 0, answer.stdout[-5000:] + answer.stderr


@pytest.mark.skipif(os.getuid() != 0, reason="only root can lend a range of user ids")
def test_root_with_few_user_ids_still_keeps_bots_apart():
    """As in a system container, which has 65,536 of them."""
    need_sandbox()
    files = [Path(__file__).with_name(name) for name in ("test_isolation.py", "test_limits.py")]
    tests = (sys.executable, "-m", "pytest", "-q", "-n0", "-p", "no:cacheprovider", *files, "-k")
    chosen = "sandbox and (no_privileges or own_limit_on_processes)"
    once_mapped = (need_program("unshare"), "--user", "sh", "-c", 'echo; read _; exec "$@"', "sh")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*once_mapped, *tests, chosen], **pipes) as inner:
        inner.stdout.readline()
        for ids in ("uid_map", "gid_map"):
            Path(f"/proc/{inner.pid}/{ids}").write_text("0 0 65536")
        output = inner.communicate("\n")[0]
    assert "2 passed" in output, output
