"""How long a bot was kept from the CPU by other work on the host."""

from __future__ import annotations

import heapq
import os
import time

from crazy8_arena import system
from crazy8_arena.runners import family

# Positions in /proc/PID/stat, counted from the field after the command's name.
_CPU_TIMES, _NICE, _POLICY = slice(11, 15), 16, 38
# An answer passes through a few threads in turn. Any more waited side by side, and perhaps for each other.
_THREADS_IN_TURN = 4
_PROBE_SECONDS = 0.25


class StarvationMeter:
    def __init__(self, pid: int | None) -> None:
        # Wine shows its host's /proc, where the same number is another process.
        self._pid = pid if system.LINUX and os.path.exists(f"/proc/{pid}/schedstat") else None
        self._cpu: dict[str, float] = {}
        self._waits: dict[str, float] = {}
        self.starved(0)

    def starved(self, owed: float) -> float | None:
        """How much of the last `owed` seconds on the clock was lost in the run queue; `None` if we cannot see that.

        A bot whose own threads crowd each other out uses CPU all the while, and is never let off that.
        """
        if self._pid is None:
            return None
        cpu, waits = _sample(self._pid)
        used = sum(max(0.0, seconds - self._cpu.get(process, 0.0)) for process, seconds in cpu.items())
        waited = [max(0.0, wait - self._waits.get(thread, 0.0)) for thread, wait in waits.items()]
        # A process that has ended may have taken the record of its CPU time with it.
        complete = self._cpu.keys() <= cpu.keys()
        self._cpu, self._waits = cpu, waits
        return max(0.0, min(sum(heapq.nlargest(_THREADS_IN_TURN, waited)), owed - used)) if complete else 0.0


def core_share() -> float:
    """How much of a core the host gives this thread, found by spinning for a moment."""
    began, cpu = time.monotonic(), time.thread_time()
    while (elapsed := time.monotonic() - began) < _PROBE_SECONDS:
        pass
    return (time.thread_time() - cpu) / elapsed


def _sample(pid: int) -> tuple[dict[str, float], dict[str, float]]:
    """Seconds so far: on the CPU by process, and in the run queue by thread."""
    own = _stat("/proc/self")
    ticks_a_second = os.sysconf("SC_CLK_TCK")  # type: ignore[attr-defined, unused-ignore]
    cpu = {}
    # An answer that waits for this process to be scheduled is not late either.
    waits = {thread: _run_queue_wait(thread) for thread in family.threads("self")}
    for process, threads in family.with_threads(str(pid)):
        cpu[process] = sum(map(int, _stat(f"/proc/{process}")[_CPU_TIMES])) / ticks_a_second
        for thread in threads:
            stat = _stat(thread)
            # A thread that lowers its own priority has only itself to blame for waiting.
            if stat and own and int(stat[_NICE]) <= int(own[_NICE]) and stat[_POLICY] == own[_POLICY]:
                waits[thread] = _run_queue_wait(thread)
    return cpu, waits


def _stat(folder: str) -> list[bytes]:
    return family.read(f"{folder}/stat").rpartition(b")")[2].split()


def _run_queue_wait(thread: str) -> float:
    fields = family.read(f"{thread}/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0
