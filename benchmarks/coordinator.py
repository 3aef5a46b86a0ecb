"""How many workers can one arena feed? Run: python benchmarks/coordinator.py [--players N]

In one run, through a real scheduler and worker with TLS on the loopback:

1. One worker core plays `random` against itself, the quickest bots and so the hardest case for the arena.
2. The worker hands back one of those results again and again without playing, and the arena receives and stores
   each as it would a new one.

Rates are by CPU time, so they hold on a busy machine, and by the clock. The arena and the scheduler are one
Python process each, so neither can use much more than one core.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import distributed
import psutil

from crazy8_arena.cluster import certificates
from crazy8_arena.cluster.endpoint import endpoint
from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Options
from crazy8_arena.tournament.seating import circles
from crazy8_sdk import Client

DEALS_PER_MATCH = 2500  # as in any tournament large enough to need a cluster
SLOTS = 8


@contextlib.contextmanager
def node(log: Path, ready: str, *words: object) -> Iterator[tuple[psutil.Process, str]]:
    with log.open("w") as output:
        command = [sys.executable, "-m", "crazy8_arena.cli", "cluster", *map(str, words)]
        process = subprocess.Popen(command, stderr=output)
    try:
        while not (found := re.search(ready, log.read_text())):
            if process.poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.1)
        yield psutil.Process(process.pid), found[1]
    finally:
        process.terminate()
        process.wait()


def cpu_of(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


class Family:
    """The CPU time of a process and its descendants. Bots come and go unseen, so it is sampled as they run."""

    def __init__(self, root: psutil.Process) -> None:
        self._root = root
        self._seen: dict[psutil.Process, float] = {}

    def sample(self) -> float:
        for process in (self._root, *self._root.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                self._seen[process] = cpu_of(process)
        return sum(self._seen.values())


def start(client: Client, players: int, matches: int, workers: int) -> Any:
    script = Path("random_bot.py")
    script.write_text(
        "from crazy8_sdk import Bot\n\nclass Random(Bot):\n"
        "    def choose(self, view):\n        return self.rng.choice(view.legal)\n"
    )
    bots = ["random", *(f"copy{number}={script}" for number in range(1, players))]
    # Larger tables share their deals among several orders round the table, and each share must be whole matches.
    orders = len(circles(players))
    deals = DEALS_PER_MATCH * orders * max(1, matches // (players * orders))
    return client.run(bots=bots, players=[players], deals=deals, deals_per_match=DEALS_PER_MATCH, workers=workers)


def repeat_results(dask_worker: Any) -> None:
    """Runs on the worker, which then plays each seating once."""
    extension, kept = dask_worker.extensions["crazy8"], {}
    play = extension.play

    def repeat(key: str, job: Any) -> Any:
        seatings = tuple(sitting.seating for sitting in job.sittings)
        if seatings not in kept:
            kept[seatings] = pickle.dumps(play(key, job))
        return pickle.loads(kept[seatings])

    extension.play = repeat


def measure_worker(client: Client, worker: psutil.Process, players: int) -> tuple[float, float]:
    family = Family(worker)
    tournament = start(client, players, matches=8, workers=1)
    cpu, began = family.sample(), time.perf_counter()
    while (info := client.tournament(tournament.id).info).games_played < info.games and info.status != "paused":
        family.sample()
        time.sleep(0.05)
    seconds, cpu = time.perf_counter() - began, family.sample() - cpu
    tournament.wait()
    return info.games / cpu, info.games / seconds


def measure_coordinator(
    client: Client, scheduler: psutil.Process, players: int, games: int
) -> tuple[int, float, float, float]:
    """Games, and the seconds that they took of the arena's CPU, the scheduler's CPU and the clock."""

    def now() -> tuple[float, float, float]:
        return time.process_time(), cpu_of(scheduler), time.perf_counter()

    tournament = start(client, players, games // DEALS_PER_MATCH, SLOTS)
    before = now()
    # The ratings are fitted once, after the last match, and hold up no worker.
    next(info for info in tournament.watch() if info.games_played == info.games)
    arena, relay, seconds = (after - then for after, then in zip(now(), before, strict=True))
    return tournament.wait().info.games, arena, relay, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--games", type=int, default=1_000_000, help="how many to receive and store")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="crazy8-benchmark-")))
        stack.enter_context(contextlib.chdir(folder))
        certificates.create(folder / "tls", days=1)
        os.environ[certificates.VARIABLE] = str(folder / "tls")
        words: tuple[object, ...] = ("scheduler", "--listen", "127.0.0.1:0", "--dashboard-port", 0)
        scheduler, address = stack.enter_context(node(folder / "scheduler.log", r"scheduler is at (\S+)", *words))
        words = ("worker", address, "--workers", SLOTS, "--scratch", folder)
        worker, _ = stack.enter_context(node(folder / "worker.log", r"Joined as (\S+)", *words))
        _, path = stack.enter_context(running_arena(folder / "data", Options(cluster=address)))
        client = stack.enter_context(Client(f"unix:{path}", token=""))

        client.run(bots=["random", "greedy"], deals=10, workers=1).wait()
        core_by_cpu, core_by_clock = measure_worker(client, worker, options.players)
        security = endpoint(address, "client").security
        with distributed.Client(address, security=security, set_as_default=False) as dask:
            dask.run(repeat_results)
        start(client, options.players, matches=1, workers=1).wait()
        games, arena, relay, seconds = measure_coordinator(client, scheduler, options.players, options.games)

    print(f"classic for {options.players}, {DEALS_PER_MATCH:,} games a match, {games:,} games stored\n")
    print(f"{'games a second':44}{'by CPU':>10}{'by clock':>10}")
    print(f"{'one worker core plays':44}{core_by_cpu:10,.0f}{core_by_clock:10,.0f}")
    print(f"{'the arena receives and stores':44}{games / arena:10,.0f}{games / seconds:10,.0f}")
    print(f"{'the scheduler relays':44}{games / relay:10,.0f}\n")
    fed = games / max(arena, relay) / core_by_cpu, games / seconds / core_by_clock
    print(f"{'worker cores that one arena feeds':44}{fed[0]:10,.0f}{fed[1]:10,.0f}")


if __name__ == "__main__":
    main()
