"""Telling runtimes a bot's limits. Left alone they size heaps and thread pools by the host, and are ended for it."""

from __future__ import annotations

import math
from collections.abc import Mapping

from crazy8_arena.runners.base import Limits

# The rest is for the runtime's own code, stacks and compiler, and for scratch files.
_HEAP_PERCENT = 65
_CORE_COUNTS = (
    *("GOMAXPROCS", "DOTNET_PROCESSOR_COUNT", "RAYON_NUM_THREADS", "TOKIO_WORKER_THREADS"),
    *("PYTHON_CPU_COUNT", "LOKY_MAX_CPU_COUNT", "NUMBA_NUM_THREADS", "NUMEXPR_NUM_THREADS", "POLARS_MAX_THREADS"),
)
_OPTION_LISTS = ("JAVA_TOOL_OPTIONS", "NODE_OPTIONS")


def environment(limits: Limits, own: Mapping[str, str] | None = None) -> dict[str, str]:
    """Defaults: a command's options override them, and so does an image's `own` environment."""
    cores, heap_mb = math.ceil(limits.cpus), limits.memory_mb * _HEAP_PERCENT // 100
    told = dict.fromkeys(_CORE_COUNTS, str(cores)) | {
        # Not -Xmx, with which a larger -Xms of the bot's would be an error.
        "JAVA_TOOL_OPTIONS": (
            f"-XX:MaxRAM={limits.memory_mb}m -XX:MaxRAMPercentage={_HEAP_PERCENT} -XX:ActiveProcessorCount={cores}"
        ),
        "NODE_OPTIONS": f"--max-old-space-size={heap_mb}",
        "GOMEMLIMIT": f"{heap_mb}MiB",
        "DOTNET_GCHeapHardLimit": hex(heap_mb << 20),
    }
    for name, value in (own or {}).items():
        if name in told:
            told[name] = f"{told[name]} {value}" if name in _OPTION_LISTS else value
    return told
