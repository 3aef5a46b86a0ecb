import pytest

from support.containers import need_sandbox
from support.hosting import hosting


@pytest.fixture(scope="module", autouse=True)
def sandbox():
    need_sandbox()


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """Shared by a file's tests, which each bring their own users and bots. Its ladder does not play."""
    with hosting(tmp_path_factory.mktemp("host")) as shared:
        yield shared


@pytest.fixture(scope="module")
def teacher(host):
    return host.client("teacher", admin=True)
