import contextlib
import itertools
import os

import pytest

from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Options
from crazy8_sdk import Client
from support.cluster import Cluster, Gate


@pytest.fixture(autouse=True)
def no_cluster_settings(monkeypatch):
    for name in os.environ:
        if name.startswith(("ARENA_", "DASK_")):
            monkeypatch.delenv(name)


@pytest.fixture
def cluster(tmp_path):
    with contextlib.closing(Cluster(tmp_path / "cluster")) as nodes:
        yield nodes


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)


@pytest.fixture
def arena_on(tmp_path):
    """`with arena_on(address) as client`: an arena in this process. With no address it plays here."""
    folders = (tmp_path / f"data-{number}" for number in itertools.count())

    @contextlib.contextmanager
    def start(address=None, data=None):
        options = Options(workers=None if address else 1, cluster=address)
        with running_arena(data or next(folders), options) as (_, path), Client(f"unix:{path}", token="") as client:
            yield client

    return start
