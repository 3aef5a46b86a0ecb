"""The arena's end of `inside.relay`: a socket here that leads to a bot's socket in a container."""

from __future__ import annotations

import contextlib
import marshal
import os
import queue
import shutil
import socket
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from crazy8_arena.bots.package import Package
from crazy8_arena.runners.base import BOT_FOLDER, SOCKET_NAME
from crazy8_arena.runners.docker import settings
from crazy8_arena.runners.docker.container import STDOUT, Container
from crazy8_arena.runners.docker.streams import RelayedStreams
from crazy8_arena.runners.inside import pipes, relay
from crazy8_arena.runners.log import Log
from crazy8_arena.runners.scripts import mended_scripts
from crazy8_arena.sockets import socket_folder

_LARGEST_PAGE = 1 << 16
_MEASURE_TIMEOUT = 2


def size_in_memory(folder: Path) -> int:
    page = os.sysconf("SC_PAGE_SIZE")
    return _LARGEST_PAGE + sum(-(-path.stat().st_size // page) * page for path in _contents(folder))


def _contents(folder: Path) -> list[Path]:
    """Folders come before what they hold. A link could lead anywhere on the host."""
    return sorted(path for path in folder.rglob("*") if not path.is_symlink())


@cache
def _relay_sources() -> dict[str, str]:
    folder = Path(relay.__file__).parent
    in_order = ("reports", "usage", "pause", "pipes", "bot", "relay")
    return {"inside": ""} | {f"inside.{name}": (folder / f"{name}.py").read_text() for name in in_order}


def _orders(package: Package) -> Iterator[object]:
    command = package.command and list(package.command)
    orders = {"socket_path": settings.SOCKET, "folder": BOT_FOLDER, "entry": package.entry, "command": command}
    yield _relay_sources(), orders | {"lines": package.speaks_lines}
    scripts = mended_scripts(package)
    for path in [] if package.image else _contents(package.folder):
        name = os.fsencode(path.relative_to(package.folder))
        yield name, None if path.is_dir() else b""
        if (script := scripts.get(path.relative_to(package.folder))) is not None:
            yield name, script
        elif path.is_file():
            with path.open("rb") as file:
                while chunk := file.read(relay.CHUNK):
                    yield name, chunk
    yield None


class Tunnel:
    def __init__(self, container: Container, log: Log) -> None:
        self.address: str | None = None
        self.streams = RelayedStreams(self.tell)
        self.ready = False
        self.exit_report: bytes | None = None
        """The bot's exit status or one of `inside.reports`, from the relay."""
        self.error: OSError | None = None
        """What went wrong on our own side."""
        self.ended = threading.Event()
        self.ready_or_ended = threading.Event()
        self._container, self._log = container, log
        self._sending = threading.Lock()
        self._measured: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        self._grpc: socket.socket | None = None
        self._listener: threading.Thread | None = None
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def send(self, package: Package) -> None:
        for piece in _orders(package):
            try:
                self._container.stdio.sendall(marshal.dumps(piece, 4))  # type: ignore[arg-type]
            except ConnectionError:
                return  # the container has ended, and its output says why

    def tell(self, kind: bytes, data: bytes = b"") -> None:
        """If the relay has gone, reading will tell."""
        with self._sending, contextlib.suppress(OSError):
            self._container.stdio.sendall(relay.frame(kind, data))

    def memory(self) -> int | None:
        self.tell(relay.MEMORY)
        try:
            return self._measured.get(timeout=0 if self.ended.is_set() else _MEASURE_TIMEOUT)
        except queue.Empty:
            return None

    def close(self) -> None:
        self._container.hang_up()
        self._hang_up()
        self._reader.join()
        if self._listener:
            self._listener.join()

    def _read(self) -> None:
        frames = bytearray()
        try:
            for stream, data in self._container.output():
                if stream == STDOUT:
                    frames += data
                    self._take_frames(frames)
                else:
                    self._log.write(data)
        except OSError as error:
            self.error = error
        finally:
            self.ended.set()
            self.ready_or_ended.set()
            self._measured.put(None)
            self.streams.end()
            self._hang_up()

    def _take_frames(self, frames: bytearray) -> None:
        for kind, data in relay.take_frames(frames):
            if kind == relay.DATA and self._grpc:
                with contextlib.suppress(OSError):
                    self._grpc.sendall(data)
            elif kind in (pipes.OUTPUT, pipes.TAKEN):
                self.streams.hear(kind, data)
            elif kind == relay.READY:
                self.ready = True
                self.ready_or_ended.set()
            elif kind == relay.MEMORY:
                self._measured.put(int(data) or None)
            elif kind == relay.LISTENING:
                self._listen()
            elif kind in (relay.CLOSED, relay.ENDED):
                self.exit_report = data or None
                self._hang_up()

    def _listen(self) -> None:
        folder = socket_folder()
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(str(folder / SOCKET_NAME))
        listener.listen(1)
        self._listener = threading.Thread(target=self._forward, args=(listener, folder), daemon=True)
        self._listener.start()
        self.address = f"unix:{folder / SOCKET_NAME}"

    def _forward(self, listener: socket.socket, folder: Path) -> None:
        listener.settimeout(0.05)
        with listener:
            while self._grpc is None and not self.ended.is_set():
                with contextlib.suppress(OSError):
                    self._grpc = listener.accept()[0]
        shutil.rmtree(folder, ignore_errors=True)
        if self._grpc:
            with self._grpc, contextlib.suppress(OSError):
                while not self.ended.is_set() and (data := self._grpc.recv(relay.CHUNK)):
                    self.tell(relay.DATA, data)

    def _hang_up(self) -> None:
        if self._grpc:
            with contextlib.suppress(OSError):
                self._grpc.shutdown(socket.SHUT_RDWR)
