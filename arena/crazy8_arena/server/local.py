"""An arena behind a socket that only this user can reach."""

from __future__ import annotations

import contextlib
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from crazy8_arena import system
from crazy8_arena.cluster import require_dask
from crazy8_arena.errors import NotSignedIn
from crazy8_arena.server.locks import FolderLock
from crazy8_arena.service.options import Mode, Options
from crazy8_arena.sockets import socket_folder
from crazy8_arena.workers.pool import LocalPool, Pool, usual_workers
from crazy8_sdk import loopback

if TYPE_CHECKING:
    import grpc

    from crazy8_arena.server.methods import Methods
    from crazy8_arena.service.arena import Arena


def make_pool(options: Options) -> Pool:
    if not options.cluster:
        return LocalPool(options.workers or usual_workers())
    require_dask()
    from crazy8_arena.cluster.pool import ClusterPool

    # A server may well start before its scheduler does.
    return ClusterPool(options.cluster, options.workers, must_connect=not options.hosted)


@contextlib.contextmanager
def removed_if_unused(lock: FolderLock) -> Iterator[None]:
    """For a data folder's owner. If it had no arena, a block that fails with nothing stored leaves it as it was."""
    new = not (lock.data / "arena.db").exists()
    try:
        yield
    except BaseException:
        from crazy8_arena.store.store import discard_if_unused  # not before the workers have begun to load

        if new and discard_if_unused(lock.data):
            lock.remove()
        raise


@contextlib.contextmanager
def running_arena(data: Path, options: Options, warm_workers: int = 0) -> Iterator[tuple[Arena, Path]]:
    """The arena and its owner's socket. On leaving, unfinished tournaments are interrupted and no bot is left."""
    with contextlib.ExitStack() as cleanup:
        pool = make_pool(options)
        cleanup.callback(pool.close)
        if isinstance(pool, LocalPool) and options.mode is not Mode.READER:
            pool.warm(warm_workers)

        # Imported here, so that the workers load at the same time.
        from crazy8_arena.server.methods import Methods
        from crazy8_arena.service.arena import Arena

        arena = Arena(data, options, pool)
        cleanup.callback(arena.store.close)
        # Not in the data folder, whose path may be too long for a socket.
        socket_path = socket_folder("crazy8-arena-") / "arena.sock"
        cleanup.callback(shutil.rmtree, socket_path.parent, ignore_errors=True)
        server = _owners_server(Methods(arena), socket_path)
        server.start()
        cleanup.callback(lambda: server.stop(grace=1).wait())
        cleanup.callback(arena.stop_playing)
        yield arena, socket_path


def _owners_server(methods: Methods, socket_path: Path) -> grpc.Server:
    from crazy8_arena.server.transport import make_server
    from crazy8_arena.service.people.access import OWNER, Caller

    if system.UNIX_SOCKETS:
        server = make_server(methods, lambda _: OWNER)
        server.add_insecure_port(f"unix:{socket_path}")
        return server
    secret = secrets.token_hex()

    def sign_in(header: str | None) -> Caller:
        if not loopback.shows(header, secret):
            raise NotSignedIn("this arena serves only the user who started it")
        return OWNER

    server = make_server(methods, sign_in)
    loopback.publish(socket_path, server.add_insecure_port(f"{loopback.HOST}:0"), secret)
    return server
