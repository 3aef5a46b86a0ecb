"""Who owns a data folder, and how others on the machine find them.

The owner locks `arena.lock` and writes its socket's path there. Commands that attach to it share a lock on
`clients.lock`, which lets an owner that is itself only a command wait for them before it leaves.
The kernel drops both locks when a process dies, so neither can go stale.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
from collections.abc import Callable
from pathlib import Path

from crazy8_arena.errors import BadInput
from crazy8_arena.folders import absent, remove_empty
from crazy8_arena.sockets import is_listening


class FolderLock:
    def __init__(self, data: Path) -> None:
        self.data, self._made = data, absent(data)
        self._open()

    def _open(self) -> None:
        try:
            self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._owner = os.open(self.data / "arena.lock", os.O_RDWR | os.O_CREAT, 0o600)
            self._clients = os.open(self.data / "clients.lock", os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            remove_empty(self._made)
            raise BadInput(f"cannot use {self.data} as the data folder: {error.strerror}") from None

    @staticmethod
    def used(data: Path) -> bool:
        """Whether an arena has ever run there."""
        return os.path.lexists(data / "arena.lock") or os.path.isfile(data)

    def try_to_own(self) -> bool:
        if not _try(self._owner, fcntl.LOCK_EX):
            return False
        if not os.fstat(self._owner).st_nlink:  # the last owner removed it, so it keeps nobody out
            self.close()
            self._open()
            return self.try_to_own()
        self._remove_socket()
        return True

    def publish(self, socket_path: Path) -> None:
        os.pwrite(self._owner, os.fsencode(socket_path), 0)

    def try_to_attach(self) -> str | None:
        """The owner's gRPC address, if there is an owner and it is ready."""
        if not _try(self._clients, fcntl.LOCK_SH):
            return None
        path = self._published()
        if path and is_listening(path) and os.stat(path).st_uid == os.fstat(self._owner).st_uid:
            return f"unix:{path}"
        fcntl.flock(self._clients, fcntl.LOCK_UN)
        return None

    def wait_for_clients(self, announce: Callable[[], None]) -> None:
        """Afterwards no more can attach."""
        if not _try(self._clients, fcntl.LOCK_EX):
            announce()
            fcntl.flock(self._clients, fcntl.LOCK_EX)

    def remove(self) -> None:
        """For the owner, as it leaves: the lock files, and the folder if it was made for them and is then empty."""
        for name in ("clients.lock", "arena.lock"):
            (self.data / name).unlink(missing_ok=True)
        remove_empty(self._made)

    def close(self) -> None:
        os.close(self._owner)
        os.close(self._clients)

    def _published(self) -> str:
        return os.fsdecode(os.pread(self._owner, 4096, 0))

    def _remove_socket(self) -> None:
        """What a killed owner left."""
        with contextlib.suppress(OSError):
            if (path := Path(self._published())).is_socket() and not is_listening(str(path)):
                path.unlink()
                path.parent.rmdir()
        os.ftruncate(self._owner, 0)


def _try(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
