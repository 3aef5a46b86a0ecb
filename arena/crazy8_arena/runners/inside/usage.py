"""What the processes of a sandbox or container use, as its first process reads it from /proc."""

from __future__ import annotations

import contextlib
import os
import time

LOOK_EVERY = 0.05

_TICK = 1 / os.sysconf("SC_CLK_TCK")
_KERNEL_BYTES_PER_FILE = 1024
_CPU_GRACE = 0.1
_RESIDENT = (b"RssAnon:", b"VmSwap:", b"VmPTE:")


def bot_processes() -> list[str]:
    return [name for name in os.listdir("/proc") if name.isdigit() and name != "1"]


class Activity:
    """The CPU time of each process at one moment."""

    def __init__(self) -> None:
        self._newest = _read("/proc/loadavg").split()[-1:]
        self.cpu: dict[str, float] = {}
        for process in bot_processes():
            with contextlib.suppress(OSError):
                self.cpu[process] = time.clock_gettime(~int(process) << 3 | 2)  # as clock_getcpuclockid makes it

    def cpu_since(self, earlier: Activity) -> float | None:
        """`None` if processes or threads have come or gone, for they may have taken their time with them."""
        if self._newest != earlier._newest or self.cpu.keys() != earlier.cpu.keys():
            return None
        return sum(seconds - earlier.cpu[process] for process, seconds in self.cpu.items())


def memory_in_use() -> int:
    return sum(_memory(process, "status", _RESIDENT) for process in bot_processes())


def over_memory(processes: list[str], limit: int, scratch: str) -> bool:
    """Scratch files count, as they do in a container: they are held in memory."""
    disk = os.statvfs(scratch)
    limit -= (disk.f_blocks - disk.f_bfree) * disk.f_frsize + (disk.f_files - disk.f_ffree) * _KERNEL_BYTES_PER_FILE
    resident = {process: _memory(process, "status", _RESIDENT) for process in processes}
    if sum(resident.values()) <= limit:
        return False
    # Forks share pages. Counting each page once is slow, so it is done only now.
    shares = (
        _memory(process, "smaps_rollup", (b"Pss_Anon:", b"SwapPss:")) or resident[process] for process in resident
    )
    return len(processes) == 1 or sum(shares) > limit


class CoreLimit:
    """Leaves a bot free to move between cores, which is faster, until it could be using too many at once."""

    def __init__(self, cores: list[int]) -> None:
        self._cores = cores
        self._confined = False
        self._cpu, self._time, self._excess = 0.0, time.monotonic(), 0.0

    def enforce(self, processes: list[str]) -> None:
        # The time of short-lived processes can be hidden, so having several is enough.
        self._confined = self._confined or len(processes) > 1 or any(map(self._overuses, processes))
        if self._confined:
            for process in processes:
                for thread in _threads(process):
                    with contextlib.suppress(OSError):
                        os.sched_setaffinity(int(thread), self._cores)

    def _overuses(self, process: str) -> bool:
        fields = _read(f"/proc/{process}/stat").rpartition(b")")[2].split()
        cpu, now = sum(map(int, fields[11:15])) * _TICK, time.monotonic()
        self._excess = max(0.0, self._excess + cpu - self._cpu - (now - self._time) * len(self._cores))
        self._cpu, self._time = cpu, now
        return self._excess > _CPU_GRACE


def _memory(process: str, file: str, fields: tuple[bytes, ...]) -> int:
    """Any thread will do, but one that has ended shows nothing, and the first may end before the rest."""
    for thread in _threads(process):
        lines = _read(f"/proc/{process}/task/{thread}/{file}").split(b"\n")
        if total := sum(int(line.split()[1]) for line in lines if line.startswith(fields)):
            return total * 1024
    return 0


def _threads(process: str) -> list[str]:
    try:
        return os.listdir(f"/proc/{process}/task")
    except OSError:
        return []


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(8192)
    except OSError:
        return b""
