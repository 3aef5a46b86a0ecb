"""Each limit, against a bot that oversteps it by a bounded amount."""

import os

import pytest

from crazy8_arena.match.job import FaultKind
from crazy8_arena.runners.log import LOG_LIMIT
from support.containers import may_build
from support.probes import LIMITS

pytestmark = may_build


def test_running_out_of_memory_costs_one_game_and_is_called_that(bench):
    greedy = bench.player("""
        from crazy8_sdk import Bot
        class Greedy(Bot):
            def choose(self, view):
                if not hasattr(Greedy, "played"):
                    Greedy.played = b"x" * (300 << 20)
                    time.sleep(20)
                return view.legal[0]
    """)
    [fault] = bench.play(greedy, deals=1).faults
    assert (fault.seat, fault.kind) == (0, FaultKind.MEMORY)
    assert "ran out of memory (the limit is 128 MB)" in fault.detail


def test_memory_is_counted_over_all_of_a_bots_processes(bench):
    probe = bench.start("""
        for _ in range(6):
            if os.fork() == 0:
                held = b"x" * (50 << 20)
                time.sleep(20)
                os._exit(0)
        sys.exit(1 if os.wait()[1] else 0)
    """)
    assert probe.exit().out_of_memory


def test_memory_that_is_shared_or_only_reserved_is_not_charged_twice(bench):
    probe = bench.start("""
        import mmap
        reserved = mmap.mmap(-1, 200 << 20, flags=mmap.MAP_PRIVATE)
        held = b"x" * (60 << 20)
        for _ in range(4):
            if os.fork() == 0:
                time.sleep(600)
        time.sleep(0.3)
        say("alive")
    """)
    assert probe.said() == "alive"


def test_one_absurd_allocation_is_out_of_memory_too(bench):
    assert bench.start("bytearray(1 << 46)").exit().out_of_memory


def test_each_bot_has_its_own_limit_on_processes(bench):
    package = bench.program("""
        started = 0
        while started < 100 and works(subprocess.Popen, ["sleep", "600"]):
            started += 1
        say(started)
        time.sleep(600)
    """)
    assert [bench.start(package).said() for _ in range(2)] == [LIMITS.processes - 1] * 2


def test_scratch_space_is_limited_wherever_it_is_written(bench):
    probe = bench.start("say([works(write, '/tmp/a', 6), works(write, '/tmp/b', 6), works(write, '/dev/shm/c', 6)])")
    assert probe.said() == [True, False, False]


@pytest.mark.skipif(os.cpu_count() < 2, reason="one core cannot show a bot using two")
def test_a_bot_gets_no_more_cpu_than_its_share(bench):
    probe = bench.start("""
        began = time.monotonic()
        for _ in range(3):
            if os.fork() == 0:
                while time.monotonic() < began + 1.2:
                    os.sched_setaffinity(0, range(os.cpu_count()))
                os._exit(0)
        while works(os.wait):
            pass
        say(sum(os.times()[2:4]) / (time.monotonic() - began))
    """)
    assert probe.said() < 1.4


def test_the_log_is_capped_and_keeps_both_ends(bench):
    probe = bench.start("""
        print("first")
        os.write(1, b"x" * (10 << 20))
        subprocess.run("echo last > /dev/stdout", shell=True)
    """)
    assert probe.exit().description == "exited with status 0"
    text = probe.log.text()
    assert text.startswith("first\n") and text.endswith("last\n")
    assert len(text) < LOG_LIMIT + 100
