"""Who owns a data folder, and how others on the machine find them.

The owner locks `arena.lock` and writes its socket's path there. Commands that attach to it share a lock on
`clients.lock`, which lets an owner that is itself only a command wait for them before it leaves.
The kernel drops both locks when a process dies, so neither can go stale.
"""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable
from pathlib import Path

from crazy8_arena import system
from crazy8_arena.errors import BadInput
from crazy8_arena.folders import absent, remove_empty
from crazy8_arena.sockets import is_listening, is_socket


class FolderLock:
    def __init__(self, data: Path) -> None:
        self.data, self._made = data, absent(data)
        self._files = contextlib.ExitStack()
        self._open()

    def _open(self) -> None:
        try:
            self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._owner, self._clients = self._open_file("arena.lock"), self._open_file("clients.lock")
        except OSError as error:
            self.close()
            remove_empty(self._made)
            raise BadInput(f"cannot use {self.data} as the data folder: {error.strerror}") from None

    def _open_file(self, name: str) -> int:
        descriptor = os.open(self.data / name, os.O_RDWR | os.O_CREAT, 0o600)
        self._files.callback(os.close, descriptor)
        return descriptor

    @staticmethod
    def used(data: Path) -> bool:
        """Whether an arena has ever run there."""
        return os.path.lexists(data / "arena.lock") or os.path.isfile(data)

    def try_to_own(self) -> bool:
        if not system.try_lock(self._owner):
            return False
        if not os.fstat(self._owner).st_nlink:  # the last owner removed it, so it keeps nobody out
            self.close()
            self._open()
            return self.try_to_own()
        self._remove_socket()
        return True

    def publish(self, socket_path: Path) -> None:
        os.lseek(self._owner, 0, os.SEEK_SET)
        os.write(self._owner, os.fsencode(socket_path))

    def try_to_attach(self) -> str | None:
        """The owner's gRPC address, if there is an owner and it is ready."""
        if not system.try_lock(self._clients, shared=True):
            return None
        path = self._published()
        if path and self._has_owner() and is_listening(path) and os.stat(path).st_uid == os.fstat(self._owner).st_uid:
            return f"unix:{path}"
        system.unlock(self._clients)
        return None

    def wait_for_clients(self, announce: Callable[[], None]) -> None:
        """Afterwards no more can attach."""
        if not system.try_lock(self._clients):
            announce()
            while not system.try_lock(self._clients):  # on Windows, Ctrl-C would not end a wait in the kernel
                time.sleep(0.02)

    def remove(self) -> None:
        """For the owner, as it leaves: the lock files, and the folder if it was made for them and is then empty."""
        for name in ("clients.lock", "arena.lock"):
            try:
                (self.data / name).unlink(missing_ok=True)
            except PermissionError:  # Windows removes no open file, so there it stays if anyone else is waiting
                self.close()
                with contextlib.suppress(PermissionError):
                    (self.data / name).unlink(missing_ok=True)
        remove_empty(self._made)

    def close(self) -> None:
        self._files.close()

    def _has_owner(self) -> bool:
        """Anyone may listen on the port that a killed owner had."""
        if free := system.try_lock(self._owner, shared=True):
            system.unlock(self._owner)
        return not free

    def _published(self) -> str:
        os.lseek(self._owner, 0, os.SEEK_SET)
        return os.fsdecode(os.read(self._owner, 4096))

    def _remove_socket(self) -> None:
        """What a killed owner left."""
        with contextlib.suppress(OSError):
            path = Path(self._published())
            if is_socket(path) and not is_listening(str(path)):
                path.unlink()
                path.parent.rmdir()
        os.ftruncate(self._owner, 0)
