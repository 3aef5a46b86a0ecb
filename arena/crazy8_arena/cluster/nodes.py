"""Dask's scheduler and worker, with settings that are safe and that suit heats."""

from __future__ import annotations

import asyncio
import logging
import signal
import socket
import tempfile
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

import dask.config
from distributed import Scheduler, Worker
from distributed.comm.core import connect

from crazy8_arena.cluster.endpoint import Endpoint, why_unreachable
from crazy8_arena.cluster.link import end
from crazy8_arena.cluster.release import release
from crazy8_arena.errors import ArenaFailure

Say = Callable[[str], None]

_SETTINGS = {
    # A worker's own process only waits for heats, so a minute's silence means that it has gone.
    "distributed.scheduler.worker-ttl": "60s",
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.gil.enabled": False,
}
_DIAL_FOR = 3.0
_REJOIN_AFTER = 1.0


def run_scheduler(listen: Endpoint, dashboard_port: int, say: Say) -> None:
    async def serve() -> None:
        try:
            scheduler = await Scheduler(
                protocol=listen.scheme,
                host=listen.host,
                port=listen.port,
                security=listen.security,
                dashboard=True,
                dashboard_address=f"127.0.0.1:{dashboard_port}",
            )
        except (OSError, RuntimeError) as error:
            raise ArenaFailure(f"cannot listen on {listen}: {error.__cause__ or error}") from None
        try:
            say(f"The dashboard is at http://127.0.0.1:{scheduler.http_server.port}")
            say(f"The scheduler is at {listen.scheme}://{listen.host}:{scheduler.port}")
            await scheduler.finished()
        finally:
            await scheduler.close()

    _run_until_signalled(serve)


def run_worker(scheduler: Endpoint, heats: int, listen: Endpoint | None, folder: Path | None, say: Say) -> None:
    """A Dask worker ends with its scheduler, so a new one then waits for the next."""

    async def serve() -> None:
        while True:
            own_host = await _wait_for(scheduler, say)
            worker = Worker(
                str(scheduler),
                security=scheduler.security,
                protocol=scheduler.scheme,
                host=listen.host if listen else own_host,  # given none, Dask listens on every address
                port=listen.port if listen else None,
                nthreads=heats,
                local_directory=str(folder or tempfile.gettempdir()),
                memory_limit=0,  # heats are other processes, and the runners limit the bots
                dashboard_address="127.0.0.1:0",
            )
            try:
                await _join(worker, scheduler)
                say(f"Joined as {worker.address}, to play {heats} at once with crazy8-arena {release()}")
                await worker.finished()
            finally:
                await worker.close()
            await asyncio.sleep(_REJOIN_AFTER)

    if listen:
        _require_free(listen)
    _run_until_signalled(serve)


def _require_free(listen: Endpoint) -> None:
    """Dask would find out only once the scheduler is up, and then print tracebacks."""
    family = socket.AF_INET6 if ":" in listen.host else socket.AF_INET
    try:
        socket.create_server((listen.host.strip("[]"), listen.port), family=family).close()
    except OSError as error:
        raise ArenaFailure(f"cannot listen on {listen}: {error.strerror}") from None


async def _wait_for(scheduler: Endpoint, say: Say) -> str:
    """Returns our address on the route to it. Dask's worker would wait too, but never say why."""
    said = None
    while True:
        try:
            async with asyncio.timeout(10 * _DIAL_FOR):
                line = await connect(str(scheduler), _DIAL_FOR, **scheduler.security.get_connection_args("worker"))
                await line.close()
            return str(line.local_address).partition("://")[2].rpartition(":")[0]
        except Exception as error:
            if said != (why := why_unreachable(error)):
                say(f"Waiting for the scheduler at {scheduler}: {why}")
                said = why
        await asyncio.sleep(_REJOIN_AFTER)


async def _join(worker: Worker, scheduler: Endpoint) -> None:
    try:
        await worker
    except (OSError, RuntimeError) as error:
        raise ArenaFailure(f"cannot join the scheduler at {scheduler}: {error.__cause__ or error}") from None


def _run_until_signalled(serve: Callable[[], Coroutine[Any, Any, None]]) -> None:
    async def main() -> None:
        serving = asyncio.create_task(serve())
        signalled = asyncio.Event()
        serving.add_done_callback(lambda _: signalled.set())
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, signalled.set)
        await signalled.wait()
        await end(serving)
        if not serving.cancelled():
            serving.result()

    release()  # while the files on disk are still those that were loaded
    logging.getLogger("distributed").setLevel(logging.WARNING)
    # It would warn of every heat that ends because its worker stops.
    logging.getLogger("distributed.worker.state_machine").setLevel(logging.ERROR)
    with dask.config.set(_SETTINGS):
        asyncio.run(main())
