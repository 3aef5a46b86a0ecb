from concurrent.futures import Future

import pytest

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.workers.priority import LowPriorityPool
from support.cli import wait_until


class HeldPool:
    """Its matches end when the test says so."""

    def __init__(self, size):
        self.size, self.matches = size, {}

    def capacity(self):
        return self.size

    def submit(self, job, progress):
        if job == "refused":
            raise ArenaFailure("no workers")
        self.matches[job] = Future()
        return self.matches[job]

    def abort(self, match):
        match.cancel()

    def wait_for(self, jobs):
        wait_until(lambda: {job for job, m in self.matches.copy().items() if not m.done()} == set(jobs), f"{jobs}")


@pytest.mark.parametrize(("workers", "share"), [(1, 1), (2, 1), (5, 2)])
def test_matches_give_way_and_are_played_later(workers, share):
    pool, contested = HeldPool(workers), False
    low = LowPriorityPool(pool, lambda size: max(1, size // 2) if contested else size + 1)
    matches = [low.submit(job, print) for job in range(10)]
    pool.wait_for(range(workers + 1))
    contested = True
    low.reconsider()
    for job, match in enumerate(matches):
        pool.wait_for(range(job, min(10, job + share)))
        pool.matches[job].set_result(f"result {job}")
        assert match.result(60) == f"result {job}"


def test_an_urgent_heat_goes_next_but_stops_none():
    pool = HeldPool(1)
    low = LowPriorityPool(pool, lambda size: size, rank=lambda job: job != "urgent")
    low.submit("begun", print)
    pool.wait_for(["begun"])
    for job in ("earlier", "urgent"):
        low.submit(job, print)
    for job in ("begun", "urgent", "earlier"):
        pool.wait_for([job])
        pool.matches[job].set_result(job)


def test_failures_and_aborts_pass_through():
    pool = HeldPool(2)
    low = LowPriorityPool(pool, lambda size: size)
    with pytest.raises(ArenaFailure, match="no workers"):
        low.submit("refused", print).result(60)
    match = low.submit("dropped", print)
    pool.wait_for(["dropped"])
    low.abort(match)
    pool.wait_for([])
    wait_until(match.cancelled, "the match to be dropped")
