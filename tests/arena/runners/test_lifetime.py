"""Playing, ending, and who is blamed for an end."""

import pickle
import subprocess
import sys

import psutil
import pytest

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import FaultKind, TimeControl, one_match
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.sockets import is_listening
from crazy8_sdk import Rules
from support.containers import containers_of, derived_image, docker, may_build
from support.matches import play_match
from support.probes import FIRST_LEGAL, PATIENT, eventually
from support.processes import running

pytestmark = may_build

RANDOM = """
from crazy8_sdk import Bot
class Random(Bot):
    def choose(self, view):
        return self.rng.choice(view.legal)
"""
STUBBORN = """
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)
    subprocess.Popen(["sleep", "600"], start_new_session=True)
    say(0)
    time.sleep(600)
"""
ARENA = """
import pickle, sys, time
from crazy8_arena.runners.log import Log
from crazy8_arena.runners.registry import runner_for
spec, package = pickle.load(sys.stdin.buffer)
log = Log()
bot = runner_for(spec).start(package, log)
while "said" not in log.text() and not bot.exit(0.02):
    pass
bot.pause()
print(bot.pid(), flush=True)
time.sleep(600)
"""
either_runner = pytest.mark.parametrize("bench", ["sandbox", "docker"], indirect=True)


def test_games_are_the_same_as_with_the_process_runner(bench):
    seats = tuple(bench.files({"bot.py": code}, entry="bot.py") for code in (RANDOM, FIRST_LEGAL))
    job = one_match("classic", Rules.preset("classic"), "seed", seats, range(300), PATIENT, RunnerSpec())
    result = bench.play(bench.player(RANDOM), deals=300)
    assert (result.faults, result.logs) == ([], ["", ""])
    assert result.records == play_match(job).records


@either_runner
def test_a_python_bot_has_numpy_its_modules_and_its_data(bench):
    code = f"""
import asyncio, grpc, numpy, helpers.größe
assert grpc.aio.Metadata(("a", "b"))["a"] == asyncio.run(asyncio.sleep(0, "b"))
assert numpy.fromfile("data/model file.bin", numpy.uint8).sum() == 3 << 20
assert open("empty").read() == ""
{FIRST_LEGAL}"""
    files = {"main.py": code, "helpers/größe.py": "", "data/model file.bin": b"\1" * (3 << 20), "empty": ""}
    result = bench.play(bench.files(files | {"grpc.py": "raise SystemExit"}, entry="main.py"))
    assert (result.start_errors, result.faults) == ([None, None], [])


@either_runner
def test_libraries_are_those_that_a_bot_finds(bench):
    bench.runner.check()
    libraries = bench.runner.libraries()
    found = bench.start("import numpy, platform; say([platform.python_version(), numpy.__version__])").said()
    assert [libraries["python"], libraries["numpy"]] == found


@either_runner
@pytest.mark.parametrize(
    ("how", "error"),
    [({"entry": "bot.py"}, "ZeroDivisionError"), ({"command": ("./absent",)}, "cannot run ./absent")],
)
def test_a_bot_that_cannot_start_is_told_why(bench, how, error):
    probe = bench.start(bench.files({"bot.py": "1 / 0"}, **how))
    assert probe.exit().description.startswith("exited with status")
    assert error in probe.log.text()


def test_a_hang_is_a_timeout(bench):
    hanging = bench.player(FIRST_LEGAL.replace("return", "time.sleep(600); return"))
    clock = TimeControl(start_s=60, move_ms=100, reserve_ms=400)
    faults = [fault for fault in bench.play(hanging, deals=1, clock=clock).faults if fault.seat == 0]
    assert [fault.kind for fault in faults] == [FaultKind.TIMEOUT]


@pytest.mark.parametrize("status", [125, 137])
def test_an_exit_status_cannot_pass_for_the_runners_failure(bench, status):
    ended = bench.start(f"print('bwrap: docker: Error response from daemon'); sys.exit({status})").exit()
    assert (ended.description, ended.out_of_memory) == (f"exited with status {status}", False)


def test_a_bot_cannot_stop_or_speak_for_the_process_that_watches_it(bench):
    probe = bench.start("""
        import resource
        for number in signal.valid_signals():
            works(os.kill, 1, number)
        limited = works(resource.prlimit, 1, resource.RLIMIT_NOFILE, (0, 0))
        say([limited, works(open, "/proc/1/mem", "r+b"), works(os.readlink, "/proc/1/fd/1")])
        sys.exit(7)
    """)
    assert probe.said() == [False, False, False]
    assert probe.exit().description == "exited with status 7"


def test_a_watcher_killed_on_the_host_is_the_arenas_failure(bench):
    probe = bench.start(STUBBORN)
    probe.said()
    if bench.way == "image":
        pids = docker("inspect", "--format", "{{.State.Pid}}", *containers_of(bench.spec.arena_id)).split()
        [watcher] = [psutil.Process(int(pid)) for pid in pids if int(pid) != probe.bot.pid()]
    else:
        watcher = probe.processes()[-3]
    watcher.kill()
    with pytest.raises(ArenaFailure, match="killed from outside"):
        probe.exit()


def test_stop_ends_every_process_and_closes_the_address(bench):
    package = bench.program(f"\n    listener = socket.create_server(SOCKET, family=socket.AF_UNIX){STUBBORN}")
    probe = bench.start(package)
    probe.said()
    address = eventually(probe.bot.address)
    processes = probe.processes()
    assert processes[-1].name() == "sleep"
    probe.bot.stop()
    probe.bot.stop()
    assert running(processes) == []
    assert not is_listening(address.removeprefix("unix:"))
    assert bench.way == "sandbox" or containers_of(bench.spec.arena_id) == []


def test_bots_die_when_the_arena_is_killed_even_if_paused(bench):
    script = "trap '' TERM HUP; setsid sleep 600 & echo said; sleep 600"
    if bench.way == "image":
        package = bench.files({}, image=derived_image("stubborn", f"FROM {bench.spec.image}\nCMD {script}"))
    else:
        package = bench.files({}, command=("sh", "-c", script))
    with subprocess.Popen([sys.executable, "-c", ARENA], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as arena:
        try:
            arena.stdin.write(pickle.dumps((bench.spec, package)))
            arena.stdin.flush()
            root = psutil.Process(int(arena.stdout.readline()))
            processes = [root, *root.children(recursive=True)]
        finally:
            arena.kill()
    assert len(processes) >= 2
    eventually(lambda: not running(processes))
    if bench.way != "sandbox":
        eventually(lambda: not containers_of(bench.spec.arena_id))
