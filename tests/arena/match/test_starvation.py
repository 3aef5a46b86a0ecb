"""A busy host costs a bot nothing, and a bot's own crowding costs only it."""

import os
import sys
import textwrap

import pytest

from crazy8_arena.match.starvation import StarvationMeter
from crazy8_arena.workers.pool import usual_workers
from support.containers import need_sandbox
from support.hosting import hosting
from support.matches import play, sample

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows how long a thread has waited")

BURN = """
def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass
"""
ONE_CORE = BURN + "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"


@pytest.fixture
def two_cores():
    """What this thread starts keeps to two cores, so that crowding them costs the same on any machine."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    yield
    os.sched_setaffinity(0, cores)


@pytest.mark.usefixtures("two_cores")
def test_half_the_budget_is_safe_with_four_workers_to_a_core(tmp_path):
    need_sandbox()
    workers = 4 * usual_workers()
    with hosting(tmp_path, None, workers=workers) as host:
        # Four times 20 ms is twice the budget, so by the wall clock this reserve would last ten moves.
        bot = host.bot("half", "burn(0.02); return view.legal[0]", top=BURN)
        settings = {"deals": 5 * workers // 2, "deals_per_match": 5, "clock": {"move_ms": 40, "reserve_ms": 400}}
        teacher = host.client("teacher", admin=True)
        tournament = teacher.run(bots=[bot, f"twin={bot}"], **settings).wait()
        assert (tournament.info.matches, tournament.info.faults) == (workers, 0)


@pytest.mark.parametrize(
    "choose",
    [
        pytest.param("burn(0.5)", id="computing"),
        pytest.param("time.sleep(60)", id="sleeping"),
        pytest.param(
            """
            for _ in range(5):
                if not os.fork():
                    burn(2); os._exit(0)
            burn(0.15)
            """,
            id="crowded by its own processes",
        ),
        pytest.param(
            """
            until = time.thread_time() + 0.12
            while time.thread_time() < until:
                if not os.fork():
                    burn(0.01); os._exit(0)
                burn(0.001)
            """,
            id="crowded by processes whose time nobody collects",
        ),
    ],
)
def test_a_bot_that_is_slow_by_its_own_doing_is_charged(bots, choose):
    body = textwrap.dedent(choose) + "\nreturn view.legal[0]"
    bot = bots.python(body, top=ONE_CORE + "import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)")
    result = play(bot, sample("random"), deals=1, move_ms=20, reserve_ms=200)
    assert [(fault.seat, fault.kind) for fault in result.faults] == [(0, "timeout")]


def test_a_process_out_of_sight_is_reported_as_such():
    assert StarvationMeter(None).starved(1) is None
