import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from crazy8_arena.errors import BadInput
from crazy8_arena.server.hosting import Listener
from crazy8_arena.server.transport import SERVICE
from crazy8_sdk import Client
from support.certificates import certificate
from support.cli import Cli
from support.hosting import hosting, refused

pytestmark = pytest.mark.usefixtures("sandbox")


def test_tls(tmp_path, monkeypatch):
    ours, key = certificate(tmp_path, "ours")
    other, _ = certificate(tmp_path, "other")
    with hosting(tmp_path, None, Listener("127.0.0.1", 0, ours, key)) as host:
        assert host.client("ann", ca=ours).info().user == "ann"
        with refused("UNAVAILABLE", "certificate is not trusted"):
            host.client("ann", ca=other).info()
        with refused("UNAVAILABLE", "without TLS"):
            host.client("ann").info()
        with refused("INVALID_ARGUMENT", "not a certificate"):
            host.client("ann", ca=key)
        monkeypatch.setenv("ARENA_CA", str(ours))
        assert host.client("bob").info().user == "bob"


def test_a_client_that_expects_tls_is_told_of_plaintext(host):
    with refused("UNAVAILABLE", "--plaintext"):
        host.client("ann", tls=True).info()


def test_unusable_certificates_are_refused(tmp_path):
    ours, key = certificate(tmp_path, "ours")
    for files in ((ours, None), (None, key), (ours, certificate(tmp_path, "other")[1]), (tmp_path / "missing", key)):
        with pytest.raises(BadInput, match=r"needs both|cannot use"):
            Listener("127.0.0.1", 0, *files).check()


@pytest.mark.parametrize("address", ["0.0.0.0", "[::]", "arena.example.org"])
def test_other_addresses_need_tls_or_the_flag(tmp_path, address):
    with pytest.raises(BadInput, match="--insecure"):
        Listener(address, 0).check()
    Listener(address, 0, insecure=True).check()
    Listener(address, 0, *certificate(tmp_path, "ours")).check()


@pytest.mark.parametrize(
    ("words", "message"), [(["--listen", "0.0.0.0:0"], "--insecure"), (["--runner", "process"], "sandbox or docker")]
)
def test_serve_refuses_unsafe_options_before_it_makes_anything(cli, words, message):
    assert message in cli("serve", *words, code=2).stderr
    assert not cli.data.exists()


def test_health_and_reflection_need_no_token(host):
    with grpc.insecure_channel(host.address) as channel:
        for service in ("", SERVICE.full_name):
            answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service))
            assert answer.status == answer.SERVING
        reflected = ProtoReflectionDescriptorDatabase(channel)
        assert SERVICE.full_name in reflected.get_services()
        (described,) = reflected.FindFileContainingSymbol(SERVICE.full_name).service
        assert [method.name for method in described.method] == [method.name for method in SERVICE.methods]


def test_a_second_server_on_the_same_port_or_folder_fails_clearly(host, cli):
    assert "port is already in use" in cli("serve", "--listen", host.address, code=1).stderr
    again = Cli(host.folder)("serve", "--listen", "127.0.0.1:0", code=1)
    assert "another arena is already using the data folder" in again.stderr
    with Client(host.address, host.token("ann")) as ann:
        assert ann.info().hosted
