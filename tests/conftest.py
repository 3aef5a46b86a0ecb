import contextlib
import gc
import os

import pytest

from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Options
from crazy8_sdk import Client
from support.cli import Cli
from support.containers import need_sandbox
from support.hosting import hosting


def pytest_collection_finish():
    """Idle BLAS threads in each command, and the search for garbage among the tests' modules, only waste time."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def cli(tmp_path):
    """The `arena` command, in a scratch folder."""
    with contextlib.closing(Cli(tmp_path)) as commands:
        yield commands


@pytest.fixture
def local_arena(tmp_path, monkeypatch):
    """An arena in this process, and its owner's client: much quicker than a command for each step."""
    monkeypatch.chdir(tmp_path)
    with (
        running_arena(tmp_path / "arena-data", Options(workers=2)) as (arena, socket_path),
        Client(f"unix:{socket_path}", token="") as client,
    ):
        yield arena, client


@pytest.fixture
def client(local_arena):
    return local_arena[1]


@pytest.fixture(scope="module")
def sandbox():
    need_sandbox()


@pytest.fixture(scope="module")
def host(tmp_path_factory, sandbox):
    """Shared by a file's tests, which each bring their own users and bots. Its ladder does not play."""
    with hosting(tmp_path_factory.mktemp("host")) as shared:
        yield shared


@pytest.fixture(scope="module")
def teacher(host):
    return host.client("teacher", admin=True)
