"""One container's life, as the engine tells it."""

from __future__ import annotations

import contextlib
import json
import socket
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners.docker.engine import Engine, Refused

STDOUT = 1
KILLED = 128 + 9
"""The status of a container that got SIGKILL."""
_STALL = 2.0
_OUTPUT_HEADER = struct.Struct("!B3xI")


@dataclass
class Ending:
    """Only the engine writes these, so a bot cannot forge them."""

    status: int | None = None
    out_of_memory: bool = False
    killed: bool = False
    """Through the engine: by a person, or because it is shutting down."""
    removed: bool = False


class Container:
    def __init__(self, engine: Engine, settings: dict[str, Any]) -> None:
        self._engine = engine
        self.id: str = engine.call("POST", "/containers/create", settings)["Id"]
        self.ending = Ending()
        self._path = f"/containers/{self.id}"
        self._connections: list[socket.socket] = []
        self._unparsed = b""

    def start(self) -> None:
        # The container removes itself when it ends, so its events are all that will be left to say why.
        # They are not filtered by kind, for Podman names them otherwise.
        self._events = self._engine.stream("GET", "/events", since="1", filters=json.dumps({"container": [self.id]}))
        self._connections.append(self._events)
        attach = f"{self._path}/attach"
        self.stdio = self._engine.stream("POST", attach, both_ways=True, stream="1", stdin="1", stdout="1", stderr="1")
        self._connections.append(self.stdio)
        self._engine.call("POST", f"{self._path}/start")

    def output(self) -> Iterator[tuple[int, bytes]]:
        """Pieces of stdout and stderr, each with its stream's number, until the container or the connection ends."""
        with contextlib.suppress(OSError), self.stdio.makefile("rb", buffering=1 << 16) as reader:
            while len(header := reader.read(_OUTPUT_HEADER.size)) == _OUTPUT_HEADER.size:
                stream, size = _OUTPUT_HEADER.unpack(header)
                yield stream, reader.read(size)

    def pid(self) -> int | None:
        """The engine's process numbers mean nothing here if it is in a virtual machine, or we are in a container."""
        with contextlib.suppress(OSError, Refused):
            pid: int = self._engine.call("GET", f"{self._path}/json")["State"]["Pid"]
            if self.id in Path(f"/proc/{pid}/cgroup").read_text():
                return pid
        return None

    def check_engine(self) -> None:
        """Raises if the container's silence may be the engine's doing."""
        began = monotonic()
        with contextlib.suppress(Refused):
            if self._engine.call("GET", f"{self._path}/json")["State"]["Paused"]:
                raise ArenaFailure("a bot's container was paused from outside")
        if monotonic() - began > _STALL:
            raise ArenaFailure("Docker stalled while a bot was on the clock")

    def ended(self, wait: float) -> bool:
        """Brings `ending` up to date."""
        deadline = monotonic() + wait
        while self.ending.status is None and self._read_events(deadline - monotonic()):
            pass
        # The report of a lack of memory can trail that of the death.
        while self.ending.status is not None and not self.ending.removed and self._read_events(1):
            pass
        return self.ending.status is not None

    def hang_up(self) -> None:
        for connection in self._connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def remove(self) -> None:
        with contextlib.suppress(ArenaFailure):
            remove(self._engine, self.id)
        for connection in self._connections:
            connection.close()

    def _read_events(self, wait: float) -> bool:
        try:
            self._events.settimeout(max(0.0, wait))
            data = self._events.recv(1 << 16)
        except (TimeoutError, BlockingIOError):
            return False
        except OSError:
            data = b""
        if not data:
            raise ArenaFailure("lost the connection to Docker")
        *lines, self._unparsed = (self._unparsed + data).split(b"\n")
        for event in map(json.loads, lines):
            self._note(event["Action"], event["Actor"].get("Attributes") or {})
        return True

    def _note(self, action: str, attributes: dict[str, str]) -> None:
        ending = self.ending
        ending.out_of_memory |= action == "oom"
        ending.killed |= action == "kill"
        ending.removed |= action in ("destroy", "remove")
        if action in ("die", "died"):
            # An image's labels are among the attributes, so only the name that this engine writes can be trusted.
            podman = self._engine.is_podman()
            ending.status = int(attributes.get("containerExitCode", 0) if podman else attributes["exitCode"])
            # Podman tells of no lack of memory, which is the likely cause of a kill that it did not order.
            ending.out_of_memory |= podman and ending.status == KILLED and not ending.killed


def remove(engine: Engine, container: str) -> None:
    """Returns once the container has gone."""
    try:
        engine.call("DELETE", f"/containers/{container}", force="1", v="1")
    except Refused as refusal:
        if refusal.status == 409:  # it is removing itself
            with contextlib.suppress(Refused):
                engine.call("POST", f"/containers/{container}/wait", condition="removed")
        elif refusal.status != 404:
            raise
