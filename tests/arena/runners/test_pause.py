"""Pausing a bot between its turns, and measuring its memory."""

import time

import psutil

from support.containers import may_build
from support.probes import eventually
from support.processes import running

pytestmark = may_build

SPINNERS = """
    if os.fork() == 0:
        os.setsid()
        say(0)
    while True:
        pass
"""
WOKEN_BY_A_TIMER = """
    import ctypes
    libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
    event = (ctypes.c_int * 16)(0, 0, signal.SIGCONT, 0)
    for tick in range(1, 1500):
        when = (ctypes.c_long * 4)(0, 0, *divmod(tick * 20_000_000, 10**9))
        assert libc.timer_create(time.CLOCK_MONOTONIC, event, ctypes.byref(timer)) == 0
        assert libc.timer_settime(timer, 0, when, None) == 0
    say(0)
    while True:
        pass
"""


def stopped(processes):
    return [process.status() == psutil.STATUS_STOPPED for process in processes]


def test_a_pause_holds_every_process_until_it_is_lifted_or_the_bot_is_stopped(bench):
    probe = bench.start(SPINNERS)
    probe.said()
    spinners = probe.processes()[-2:]
    for _ in range(100):  # an honest bot may be busy at every pause
        probe.bot.pause()
        probe.bot.resume()
        time.sleep(0.005)
    probe.bot.pause()
    eventually(lambda: all(stopped(spinners)))
    assert probe.bot.exit(0.2) is None
    probe.bot.resume()
    eventually(lambda: not any(stopped(spinners)))
    probe.bot.pause()
    eventually(lambda: all(stopped(spinners)))
    probe.bot.stop()
    assert running(spinners) == []


def test_a_bot_that_wakes_itself_is_ended_and_told_why(bench):
    probe = bench.start(WOKEN_BY_A_TIMER)
    probe.said()
    probe.bot.pause()
    assert probe.exit().description == "kept running while it was paused between its turns"
    probe.bot.resume()


def test_memory_counts_a_bots_children_while_it_is_paused(bench):
    probe = bench.start("""
        reading, writing = os.pipe()
        child = os.fork()
        held = b"x" * (30 << 20)
        say(len(os.read(reading, 1))) if child else os.write(writing, b".")
        time.sleep(600)
    """)
    probe.said()
    probe.bot.pause()
    assert 60 << 20 < probe.bot.memory() < 100 << 20
