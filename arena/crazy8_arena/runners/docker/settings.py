"""What a bot's container may and may not do, in the terms of Docker's API."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from typing import Any

from crazy8_arena.runners import runtimes
from crazy8_arena.runners.base import (
    BOT_FOLDER,
    ISOLATED_ENVIRONMENT,
    OPEN_FILES,
    SCRATCH,
    SOCKET_NAME,
    RunnerSpec,
)
from crazy8_arena.runners.inside.relay import BOT_USER
from crazy8_sdk.wire import ADDRESS_VARIABLE

LABEL = "crazy8.arena"
# Two containers can share this folder without a volume or a path on the host.
SOCKET = f"/dev/shm/{SOCKET_NAME}"

_SHARED_BYTES = 1 << 20
_CPU_PERIOD = 100_000
_RELAY_MEMORY = 96 << 20
# The relay arrives on stdin, so an image never holds one of another version.
_BOOTSTRAP = """
import marshal, select, sys
select.select([0], [], [], 120)[0] or sys.exit("no orders came")
sources, orders = marshal.load(sys.stdin.buffer)
for name, source in sources.items():
    module = sys.modules[name] = type(sys)(name)
    module.__package__ = name.partition(".")[0]
    exec(compile(source, name, "exec"), vars(module))
module.main(**orders)
"""


@dataclass(frozen=True)
class Image:
    name: str
    volumes: list[str]
    environment: dict[str, str]
    id: str = ""


def for_files(spec: RunnerSpec, image: Image, size: int) -> dict[str, Any]:
    """The relay and a bot whose files take `size` bytes. They are held in memory, but not at the bot's expense."""
    settings = _with_relay(spec, image)
    host = settings["HostConfig"]
    host["Tmpfs"][BOT_FOLDER] = f"rw,exec,mode=755,size={size}"
    host["Memory"] = host["MemorySwap"] = host["Memory"] + size
    host["PidsLimit"] += 1
    return settings


def for_lone_relay(spec: RunnerSpec, image: Image) -> dict[str, Any]:
    settings = _with_relay(spec, image)
    settings["HostConfig"] |= {"IpcMode": "shareable", "Memory": _RELAY_MEMORY, "MemorySwap": _RELAY_MEMORY}
    return settings


def for_image(spec: RunnerSpec, image: Image, relay: str, speaks_lines: bool) -> dict[str, Any]:
    """In the relay's process namespace, the bot ends when the relay does."""
    settings = _confined(spec, image)
    settings["HostConfig"] |= {"IpcMode": f"container:{relay}", "PidMode": f"container:{relay}", "OomScoreAdj": 1000}
    return settings | {"OpenStdin": speaks_lines, "StdinOnce": speaks_lines}


def can_cover(volume: str) -> bool:
    """Docker would leave a volume of any other name writable."""
    return volume.startswith("/") and posixpath.normpath(volume).split("/")[1] not in ("", "dev", "proc", "sys")


def _with_relay(spec: RunnerSpec, image: Image) -> dict[str, Any]:
    """The relay is root only until it has stored the bot's files, before any of them runs."""
    settings = _confined(spec, image)
    settings["HostConfig"]["CapAdd"] = ["SETUID", "SETGID"]
    return settings | {
        "Entrypoint": ["python3", "-sPB", "-c", _BOOTSTRAP],
        "User": "0:0",
        "WorkingDir": "/",
        "OpenStdin": True,
        "StdinOnce": True,
    }


def _confined(spec: RunnerSpec, image: Image) -> dict[str, Any]:
    limits = spec.limits
    environment = ISOLATED_ENVIRONMENT | {ADDRESS_VARIABLE: f"unix:{SOCKET}"}
    environment |= runtimes.environment(limits, image.environment)
    # An image's volumes would be writable folders on the host's disk, even under a read-only root.
    covers = {posixpath.normpath(volume): "ro,size=4096" for volume in image.volumes}
    return {
        "Image": image.name,
        "User": f"{BOT_USER}:{BOT_USER}",
        "Hostname": "bot",
        "Env": [f"{name}={value}" for name, value in environment.items()],
        "Labels": {LABEL: spec.arena_id},
        "Healthcheck": {"Test": ["NONE"]},
        "NetworkDisabled": True,  # beyond the mode below, this spares the engine its slow network set-up
        "HostConfig": {
            "NetworkMode": "none",
            "IpcMode": "private",
            "ReadonlyRootfs": True,
            "Tmpfs": covers | {SCRATCH: f"rw,exec,mode=1777,size={limits.scratch_mb << 20}"},
            "ShmSize": _SHARED_BYTES,
            "CapDrop": ["ALL"],
            "SecurityOpt": ["no-new-privileges"],
            "Memory": limits.memory_mb << 20,
            "MemorySwap": limits.memory_mb << 20,
            "PidsLimit": limits.processes,
            "CpuPeriod": _CPU_PERIOD,
            "CpuQuota": max(1000, round(limits.cpus * _CPU_PERIOD)),
            "Ulimits": [{"Name": name, "Soft": n, "Hard": n} for name, n in (("nofile", OPEN_FILES), ("core", 0))],
            "LogConfig": {"Type": "none"},
            "Init": False,
            "AutoRemove": True,
        },
    }
