"""Addresses and certificates. Nothing here dials another machine: reading an address opens no connection."""

import contextlib
import socket
import sys

import dask.config
import pytest

from crazy8_arena.cluster import certificates
from crazy8_arena.cluster.endpoint import endpoint
from crazy8_arena.cluster.nodes import run_worker
from crazy8_arena.errors import ArenaFailure, BadInput
from crazy8_arena.server.local import make_pool
from crazy8_arena.service.options import Mode, Options
from crazy8_sdk import ArenaError
from support.containers import need_program


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need_program("openssl")
    folder = tmp_path_factory.mktemp("certificates") / "clé dir"
    assert certificates.create(folder, days=1)
    return folder


@pytest.fixture
def closed_port(monkeypatch):
    """Ours, so that nobody else can listen on it."""
    monkeypatch.setattr("crazy8_arena.cluster.link._CONNECT_TIMEOUT", 1.0)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("localhost", "tcp://localhost:8786"),
        (" TCP://127.0.0.1:9000/ ", "tcp://127.0.0.1:9000"),
        (":9000", "tcp://127.0.0.1:9000"),
        ("[::1]:9000", "tcp://[::1]:9000"),
    ],
)
def test_the_loopback_needs_no_certificates(written, meant):
    assert str(endpoint(written, "client")) == meant


@pytest.mark.parametrize("role", ["client", "scheduler", "worker"])
@pytest.mark.parametrize("address", ["head.invalid", "tcp://192.0.2.1:8786", "0.0.0.0:8786", "localhost.invalid:1"])
def test_any_other_address_needs_tls(address, role):
    with pytest.raises(BadInput, match=r"needs TLS.*arena cluster certificates"):
        endpoint(address, role)


def test_certificates_make_tls_the_default_but_never_allow_plain_tcp(folder, monkeypatch):
    with pytest.raises(BadInput, match="needs certificates"):
        endpoint("tls://localhost", "client")
    monkeypatch.setenv("ARENA_CLUSTER_TLS", str(folder))
    found = endpoint("head.invalid", "client")
    assert str(found) == "tls://head.invalid:8786"
    assert found.security.require_encryption
    with pytest.raises(BadInput, match="needs TLS"):
        endpoint("tcp://head.invalid", "client")


def test_certificates_may_come_from_the_configuration_of_dask(folder):
    files = {"ca-file": "ca.pem", "client.cert": "cert.pem", "client.key": "key.pem"}
    with dask.config.set({f"distributed.comm.tls.{key}": str(folder / name) for key, name in files.items()}):
        assert endpoint("head.invalid", "client").scheme == "tls"
        with pytest.raises(BadInput, match="needs TLS"):
            endpoint("head.invalid", "worker")


@pytest.mark.parametrize("address", ["ws://localhost:1", "inproc://x", "localhost:port", "localhost:70000"])
def test_what_is_not_an_address_is_refused(address):
    with pytest.raises((BadInput, ArenaError), match="address"):
        endpoint(address, "client")


def test_certificates_are_private_and_never_replaced(folder):
    key = (folder / "key.pem").read_bytes()
    assert not certificates.create(folder, days=1)
    assert (folder / "key.pem").read_bytes() == key
    assert sorted(path.name for path in folder.iterdir()) == ["ca.pem", "cert.pem", "key.pem"]
    assert (folder / "key.pem").stat().st_mode & 0o077 == 0


def test_missing_and_damaged_certificates_are_named(tmp_path):
    (tmp_path / "ca.pem").write_text("x")
    with pytest.raises(BadInput, match=r"lacks cert\.pem, key\.pem"):
        certificates.create(tmp_path, days=1)
    for name in ("cert.pem", "key.pem"):
        (tmp_path / name).write_text("x")
    with pytest.raises(BadInput, match="as PEM certificates"):
        certificates.check(tmp_path)


def test_an_unreachable_scheduler_fails_a_command_but_not_a_server(closed_port, caplog):
    with pytest.raises(ArenaFailure, match=rf"{closed_port}\): cannot reach its scheduler"):
        make_pool(Options(cluster=closed_port))
    with contextlib.closing(make_pool(Options(Mode.HOSTED, cluster=closed_port))) as pool:
        assert pool.capacity() == 0
    assert "cannot reach its scheduler" in caplog.text and "Trying again" in caplog.text


def test_a_worker_whose_port_is_taken_says_so_at_once(closed_port):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        listen = endpoint(f"127.0.0.1:{taken.getsockname()[1]}", "worker")
        with pytest.raises(ArenaFailure, match=f"cannot listen on {listen}: Address already in use"):
            run_worker(endpoint(closed_port, "worker"), 1, listen, None, pytest.fail)


@pytest.mark.parametrize("wait", ["soon", "-1", "nan"])
def test_the_wait_must_be_a_number_of_seconds(wait, closed_port, monkeypatch):
    monkeypatch.setenv("ARENA_CLUSTER_WAIT", wait)
    with pytest.raises(BadInput, match="ARENA_CLUSTER_WAIT must be a number"):
        make_pool(Options(cluster=closed_port))


def test_without_dask_the_extra_is_named(closed_port, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ArenaFailure, match=r"pip install .crazy8-arena\[cluster\]"):
        make_pool(Options(cluster=closed_port))
