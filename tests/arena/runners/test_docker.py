"""What is particular to the docker runner."""

import contextlib
import json
import socket
import threading
import time

import pytest

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import TimeControl
from crazy8_arena.runners.base import Limits, RunnerSpec
from crazy8_arena.runners.docker.runner import DockerRunner
from crazy8_arena.runners.docker.settings import LABEL
from support.containers import base_image, containers_of, derived_image, docker, may_build
from support.probes import FIRST_LEGAL, eventually

pytestmark = may_build

WAITING = "say(0); time.sleep(600)"
both_kinds = pytest.mark.parametrize("bench", ["docker", "image"], indirect=True)


class Bridge(contextlib.ExitStack):
    """A way to the engine that the test can cut or stall, as a failing engine would."""

    def __init__(self, address, family):
        super().__init__()
        self.stalled_until = 0
        self._engine = docker("context", "inspect", "--format", "{{.Endpoints.docker.Host}}").removeprefix("unix://")
        self.listener = self._keep(socket.create_server(address, family=family))
        threading.Thread(target=self._accept, daemon=True).start()

    def rewrite(self, data):
        return data

    def _keep(self, connection):
        self.enter_context(connection)
        self.callback(self._shut, connection, socket.SHUT_RDWR)
        return connection

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, engine = self._keep(self.listener.accept()[0]), self._keep(socket.socket(socket.AF_UNIX))
                engine.connect(self._engine)
                for ends in ((client, engine), (engine, client)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                time.sleep(max(0, self.stalled_until - time.monotonic()))
                sink.sendall(self.rewrite(data))
        self._shut(sink, socket.SHUT_WR)

    def _shut(self, connection, how):
        with contextlib.suppress(OSError):
            connection.shutdown(how)


class AsPodman(Bridge):
    """Podman's greeting, and its names for events. It has none for a lack of memory."""

    def rewrite(self, data):
        data = data.replace(b"\r\nApi-Version:", b"\r\nLibpod-Api-Version: 4.3.1\r\nApi-Version:")
        for ours, theirs in (("oom", "sync"), ("destroy", "remove"), ("exitCode", "containerExitCode")):
            data = data.replace(f'"{ours}"'.encode(), f'"{theirs}"'.encode())
        return data


class Recording(Bridge):
    passed = b""

    def rewrite(self, data):
        self.passed += data
        return data


def test_attaching_asks_for_an_upgrade_as_docker_desktop_requires(make_bench, monkeypatch, tmp_path_factory):
    bench, path = make_bench("docker"), str(tmp_path_factory.mktemp("s") / "s")
    with Recording(path, socket.AF_UNIX) as bridge:
        monkeypatch.setenv("DOCKER_HOST", f"unix://{path}")
        probe = bench.start(WAITING)
        probe.said()
        probe.bot.stop()
    assert b"stderr=1 HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n" in bridge.passed
    assert b"HTTP/1.1 101 " in bridge.passed


@both_kinds
def test_podmans_events_tell_how_a_bot_ended(bench, monkeypatch, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "s")
    packages = [bench.program(code) for code in ("sys.exit(3)", "held = b'x' * (300 << 20)")]
    with AsPodman(path, socket.AF_UNIX), monkeypatch.context() as patch:
        patch.setenv("DOCKER_HOST", f"unix://{path}")
        endings = []
        for probe in map(bench.start, packages):
            endings.append(probe.exit().description)
            probe.bot.stop()
    assert endings == ["exited with status 3", "ran out of memory (the limit is 128 MB)"]


def test_without_an_engine_it_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    with pytest.raises(ArenaFailure, match="Install Docker"):
        DockerRunner(RunnerSpec("docker")).check()


def test_without_a_fit_image_it_says_what_to_build(make_bench):
    with pytest.raises(ArenaFailure, match=r"docker build -f docker/bot\.Dockerfile -t crazy8-test-absent"):
        make_bench("docker", image="crazy8-test-absent").runner.check()
    with pytest.raises(ArenaFailure, match=r"(?s)No module named 'crazy8_sdk'.*bot\.Dockerfile"):
        make_bench("docker", image=base_image()).runner.check()


def test_an_organiser_adds_libraries_with_another_image(make_bench):
    plain = make_bench("docker")
    image = derived_image("library", f"FROM {plain.spec.image}\nRUN pip install --no-deps jinja2\nUSER 1000\nVOLUME /v")
    assert "jinja2" not in map(str.lower, plain.runner.libraries())
    assert "jinja2" in map(str.lower, make_bench("docker", image=image).runner.libraries())


def test_a_large_package_is_not_charged_to_the_bots_memory(make_bench):
    bench = make_bench("docker", limits=Limits(memory_mb=48))
    code = "import os; assert os.path.getsize('model.bin') == 60 << 20" + FIRST_LEGAL
    result = bench.play(bench.files({"bot.py": code, "model.bin": bytes(60 << 20)}, entry="bot.py"))
    assert (result.start_errors, result.faults) == ([None, None], [])


@both_kinds
def test_containers_use_no_host_path_volume_or_log_file(bench):
    bench.start(WAITING).said()
    for container in json.loads(docker("inspect", *containers_of(bench.spec.arena_id))):
        assert [mount for mount in container["Mounts"] if mount["Type"] != "tmpfs"] == []
        assert container["LogPath"] == ""


@both_kinds
def test_a_container_killed_through_the_engine_is_the_arenas_failure(bench):
    probe = bench.start(WAITING)
    probe.said()
    docker("kill", containers_of(bench.spec.arena_id)[0])
    with pytest.raises(ArenaFailure, match="killed from outside"):
        probe.exit()


@both_kinds
def test_losing_the_engine_mid_match_is_the_arenas_failure(bench, monkeypatch, tmp_path_factory):
    path, package = str(tmp_path_factory.mktemp("s") / "s"), bench.player(FIRST_LEGAL)
    with Bridge(path, socket.AF_UNIX) as bridge, monkeypatch.context() as patch:
        patch.setenv("DOCKER_HOST", f"unix://{path}")
        with pytest.raises(ArenaFailure, match="lost the connection"):
            bench.play(package, deals=50, progress=lambda games: bridge.close())
    eventually(lambda: not containers_of(bench.spec.arena_id))


def test_a_stalled_engine_is_not_a_slow_bot(make_bench, monkeypatch, tmp_path_factory):
    bench = make_bench("docker")
    path, package = str(tmp_path_factory.mktemp("s") / "s"), bench.player(FIRST_LEGAL)
    with Bridge(path, socket.AF_UNIX) as bridge, monkeypatch.context() as patch:
        patch.setenv("DOCKER_HOST", f"unix://{path}")
        probe = bench.start(package)
        eventually(probe.bot.address)
        bridge.stalled_until = time.monotonic() + 3
        with pytest.raises(ArenaFailure, match="stalled"):
            probe.bot.exit()
        probe.bot.stop()


def test_a_paused_container_is_not_a_slow_bot(make_bench):
    bench = make_bench("docker")

    def pause(games):
        docker("pause", *containers_of(bench.spec.arena_id))

    with pytest.raises(ArenaFailure, match="paused"):
        bench.play(bench.player(FIRST_LEGAL), deals=50, clock=TimeControl(60, 100, 500), progress=pause)


def test_an_engine_is_reached_over_tcp(make_bench, monkeypatch):
    bench = make_bench("docker")
    with Bridge(("127.0.0.1", 0), socket.AF_INET) as bridge:
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{bridge.listener.getsockname()[1]}")
        result = bench.play(bench.player(FIRST_LEGAL))
    assert (result.start_errors, result.faults) == ([None, None], [])


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        (['ENTRYPOINT ["/absent"]'], "no such file"),
        (["ENV A=b"], "no command"),
        (['CMD ["true"]', "VOLUME relative"], "VOLUME at 'relative'"),
    ],
)
def test_a_broken_image_is_its_bots_fault(make_bench, settings, why):
    bench = make_bench("image")
    empty_archive = "\0" * 1024
    image = docker("import", *(f"--change={setting}" for setting in settings), "-", input=empty_archive)
    bench.callback(docker, "rmi", image)
    ended = bench.start(bench.files({}, image=image)).exit()
    assert ended.description.startswith("cannot be started")
    assert why.lower() in ended.description.lower()


def test_an_absent_image_is_never_pulled(make_bench):
    bench = make_bench("image")
    with pytest.raises(ArenaFailure, match="Docker has no image crazy8-test-absent"):
        bench.play(bench.files({}, image="crazy8-test-absent"))
    assert containers_of(bench.spec.arena_id) == []


def test_reaping_removes_this_arenas_containers_and_no_others(make_bench):
    bench = make_bench("docker")
    ours, theirs = bench.spec.arena_id, bench.spec.arena_id + "-other"
    docker("create", "--label", f"{LABEL}={ours}", bench.spec.image, "true")
    docker("run", "--detach", "--network", "none", "--label", f"{LABEL}={ours}", bench.spec.image, "sleep", "600")
    bench.callback(docker, "rm", docker("create", "--label", f"{LABEL}={theirs}", bench.spec.image, "true"))
    bench.runner.reap()
    assert (len(containers_of(ours)), len(containers_of(theirs))) == (0, 1)
