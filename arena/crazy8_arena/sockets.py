"""Unix sockets: where to put one, and whether it answers."""

from __future__ import annotations

import os
import socket
import tempfile
from pathlib import Path


def socket_folder(prefix: str = "crazy8-") -> Path:
    """A new private folder whose path leaves room for a socket's name: those stop at about 100 bytes."""
    short_enough = len(os.fsencode(tempfile.gettempdir())) <= 60
    return Path(tempfile.mkdtemp(prefix=prefix, dir=None if short_enough else "/tmp"))


def is_listening(path: str) -> bool:
    """Dialling gRPC before a bot listens would cost a second of back-off."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        return connection.connect_ex(path) == 0
