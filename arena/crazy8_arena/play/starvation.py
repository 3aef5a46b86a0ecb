"""How long a bot was kept from the CPU by other work on the host. Linux only; elsewhere, never."""

from __future__ import annotations

import os
from collections.abc import Iterator

_TICK = 1 / os.sysconf("SC_CLK_TCK")
# Positions in /proc/PID/stat, counted from the field after the command's name.
_CPU_TIMES, _NICE, _POLICY = slice(11, 15), 16, 38


class StarvationMeter:
    def __init__(self, pid: int | None) -> None:
        self._pid = pid
        self._cpu = 0.0
        self._waits: dict[str, float] = {}
        self.starved(0)

    def starved(self, owed: float) -> float:
        """How much of the last `owed` seconds on the clock was lost in the run queue.

        A bot whose own threads crowd each other out uses CPU all the while, and is never let off that.
        """
        if self._pid is None:
            return 0.0
        own = _stat("/proc/self")
        cpu, waits = 0.0, {}
        for process, threads in _family(str(self._pid)):
            cpu += sum(map(int, _stat(f"/proc/{process}")[_CPU_TIMES])) * _TICK
            for thread in threads:
                stat = _stat(thread)
                # A thread that lowers its own priority has only itself to blame for waiting.
                if stat and own and int(stat[_NICE]) <= int(own[_NICE]) and stat[_POLICY] == own[_POLICY]:
                    waits[thread] = _run_queue_wait(thread)
        # An answer that waits for this process to be scheduled is not late either.
        waits |= {thread: _run_queue_wait(thread) for thread in _threads("self")}

        waited = sum(max(0.0, wait - self._waits.get(thread, 0.0)) for thread, wait in waits.items())
        used = max(0.0, cpu - self._cpu)
        self._cpu, self._waits = cpu, waits
        return max(0.0, min(waited, owed - used))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(4096)
    except OSError:  # it has ended, or there is no /proc
        return b""


def _stat(folder: str) -> list[bytes]:
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def _run_queue_wait(thread: str) -> float:
    fields = _read(f"{thread}/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0


def _threads(process: str) -> list[str]:
    try:
        return [f"/proc/{process}/task/{thread}" for thread in os.listdir(f"/proc/{process}/task")]
    except OSError:
        return []


def _family(root: str) -> Iterator[tuple[str, list[str]]]:
    waiting = [root]
    while waiting:
        process = waiting.pop()
        threads = _threads(process)
        yield process, threads
        for thread in threads:
            waiting += _read(f"{thread}/children").decode().split()
