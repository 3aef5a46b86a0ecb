"""What a bot can see and touch, in every way of running one apart."""

import os
import socket
import uuid

import pytest

from support.containers import ROOT, may_build
from support.probes import WAYS, Bench

pytestmark = may_build

SURVEY = """
    import ctypes, glob
    def dial(family, address):
        with socket.socket(family) as connection:
            connection.settimeout(5)
            connection.connect(address)
    def read(path):
        try:
            with open(path, errors="replace") as file:
                return file.read()
        except OSError:
            return ""
    mounts = [line.split()[1] for line in read("/proc/self/mounts").splitlines()]
    folders = {"/", ".", "/bot", "/dev", "/usr/lib", "/opt/crazy8/crazy8_sdk", "/var/tmp", sys.prefix, *mounts}
    status = dict(line.split(":\\t", 1) for line in read("/proc/self/status").splitlines() if ":\\t" in line)
    say({
        "reached": [works(dial, socket.AF_INET, ("127.0.0.1", PORT)), works(dial, socket.AF_UNIX, ABSTRACT)],
        "interfaces": [name for _, name in socket.if_nameindex()],
        "writable": sorted(folder for folder in folders if works(write, folder + "/new")),
        "scratch": [f for f in folders if f.startswith("/tmp") and os.stat(f).st_dev == os.stat("/tmp").st_dev],
        "changed itself": any(works(write, path) or works(os.chmod, path, 0o777) for path in glob.glob("/bot/*")),
        "seen": [path for path in PRIVATE if os.path.lexists(path)],
        "processes": "".join(map(read, glob.glob("/proc/*/environ") + glob.glob("/proc/*/cmdline"))),
        "process count": len(glob.glob("/proc/[0-9]*")),
        "descriptors": [fd for fd in range(3, 256) if works(os.fstat, fd)],
        "ids": [*os.getresuid(), *os.getresgid(), *os.getgroups()],
        "privileges": [int(status["CapPrm"], 16), int(status["NoNewPrivs"]), int(status["Seccomp"])],
        "new namespace": ctypes.CDLL(None).unshare(0x10000000) == 0,
        "stdin": sys.stdin.read(),
    })
    time.sleep(600)
"""
SECRET = uuid.uuid4().hex


@pytest.fixture(scope="module", params=WAYS)
def survey(request, tmp_path_factory):
    """One bot's findings, while another bot runs and this process listens."""
    with Bench(request.param, tmp_path_factory.mktemp("survey")) as bench, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SERVER_SECRET", SECRET)
        port = bench.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        abstract = f"\0crazy8-test-{uuid.uuid4().hex}"
        bench.enter_context(socket.create_server(abstract, family=socket.AF_UNIX))
        (bench.data / "arena.db").write_text("hidden cards")
        other = bench.program("write('/tmp/other'); write('/dev/shm/other'); say(0); time.sleep(600)")
        bench.start(other).said()
        private = [bench.data, other.folder, ROOT / "pyproject.toml", ROOT / "arena", "/tmp/other", "/dev/shm/other"]
        facts = f"\n    PORT, ABSTRACT, PRIVATE = {port}, {abstract!r}, {list(map(str, private))}"
        probe = bench.start(facts + SURVEY)
        yield probe.said() | {"host user": probe.processes()[-1].uids()}


def test_there_is_no_network(survey):
    assert survey["reached"] == [False, False]
    assert survey["interfaces"] == ["lo"]


def test_only_scratch_space_can_be_written(survey):
    # A virtual environment under /tmp leaves its empty parent folders in the scratch space.
    assert {"/tmp"} <= set(survey["writable"]) <= {"/dev/shm", "/dev/mqueue", *survey["scratch"]}
    assert not survey["changed itself"]


def test_the_store_the_checkout_and_other_bots_are_out_of_sight(survey):
    assert survey["seen"] == []
    assert survey["process count"] == 2


def test_nothing_of_the_servers_is_inherited(survey):
    assert "CRAZY8_BOT_ADDRESS" in survey["processes"]
    assert SECRET not in survey["processes"]
    assert survey["descriptors"] == []
    assert survey["stdin"] == ""


def test_the_bot_has_no_privileges(survey):
    assert 0 not in survey["ids"]
    assert 0 not in survey["host user"]
    assert survey["privileges"] == [0, 1, 2]
    assert not survey["new namespace"]


def test_nothing_is_kept_for_the_next_match(bench):
    package = bench.program("""
        places = ["/tmp/kept", "/dev/shm/kept too", os.path.expanduser("~/.kept"), "kept"]
        found = [place for place in places if os.path.exists(place)]
        say([found, [works(write, place) for place in places]])
    """)
    for _ in range(2):
        probe = bench.start(package)
        assert probe.said() == [[], [True, True, True, False]]
        probe.bot.stop()


def test_a_link_at_the_socket_path_leads_the_arena_nowhere(bench, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "s")
    with socket.create_server(path, family=socket.AF_UNIX) as ours:
        os.chmod(path, 0o777)
        probe = bench.start(f"os.symlink({path!r}, SOCKET); time.sleep(0.1); say(0); time.sleep(600)")
        probe.said()
        assert probe.bot.address() is None
        ours.setblocking(False)
        with pytest.raises(BlockingIOError):
            ours.accept()
