"""Sockets that only this user can reach: where to put one, and whether it answers.

Without Unix sockets, the socket's path holds a file that leads to a port; see `crazy8_sdk.loopback`.
"""

from __future__ import annotations

import contextlib
import os
import socket
import tempfile
from pathlib import Path

from crazy8_arena import system
from crazy8_sdk import loopback

# Windows takes two seconds to refuse a connection, and far less than this to accept one.
_CONNECT_SECONDS = 0.05


def temporary_root() -> str:
    """One whose path leaves room for a socket's name: those stop at about 100 bytes."""
    usual = tempfile.gettempdir()
    return "/tmp" if system.UNIX_SOCKETS and len(os.fsencode(usual)) > 60 else usual


def socket_folder(prefix: str = "crazy8-") -> Path:
    """A new private folder."""
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=temporary_root()))
    system.make_private(folder)
    return folder


def is_socket(path: Path) -> bool:
    return path.is_socket() if system.UNIX_SOCKETS else loopback.published(path) is not None


def is_listening(path: str) -> bool:
    """Dialling gRPC before a bot listens would cost a second of back-off."""
    if system.UNIX_SOCKETS:
        return system.socket_answers(path)
    address = loopback.published(path)
    return address is not None and port_answers(loopback.split(address)[0])


def port_answers(target: str) -> bool:
    host, _, port = target.rpartition(":")
    with contextlib.suppress(OSError), socket.create_connection((host, int(port)), _CONNECT_SECONDS):
        return True
    return False
