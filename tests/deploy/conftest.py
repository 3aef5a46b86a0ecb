"""The files in deploy/, run as they are but for their paths, names and ports."""

import contextlib
import re
import shlex
import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from crazy8_arena.sockets import port_answers
from support.certificates import certificate
from support.cli import Cli, wait_until
from support.containers import need_program
from support.hosting import SMALL_LADDER

DEPLOY = Path(__file__).parents[2] / "deploy"


def free_addresses(count):
    with contextlib.ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"127.0.0.1:{each.getsockname()[1]}" for each in sockets]


def moved(text, changes):
    return re.sub("|".join(map(re.escape, changes)), lambda found: str(changes[found[0]]), text)


@contextlib.contextmanager
def nginx(folder, servers, addresses):
    """One process of its own, which shares no file with the system's."""
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder}/nginx-{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
        f"http {{ access_log {folder}/access.log; {scratch}\n{servers}}}"
    )
    log, program = folder / "error.log", need_program("/usr/sbin/nginx")
    with subprocess.Popen([program, "-p", folder, "-c", folder / "nginx.conf", "-e", log]) as process:
        try:
            wait_until(lambda: process.poll() is not None or all(map(port_answers, addresses)), "nginx")
            assert process.poll() is None, log.read_text()
            yield
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def unit():
    return (DEPLOY / "arena.service").read_text()


@pytest.fixture(scope="module")
def deployed(tmp_path_factory, unit, sandbox):
    """The unit's command behind nginx. `/other` leads to `spare`, where nothing listens yet."""
    folder = tmp_path_factory.mktemp("deployed")
    plain, site, command, own_site, own_command, spare = free_addresses(6)
    ca, key = certificate(folder, "site")
    changes = {
        "/etc/%N": folder,
        "/etc/ssl/arena/fullchain.pem": ca,
        "/etc/ssl/arena/key.pem": key,
        "listen 80": f"listen {plain}",
        "listen 443": f"listen {site}",
        "listen 50051": f"listen {command}",
        "127.0.0.1:8000": own_site,
        "127.0.0.1:50151": own_command,
        "example.org:50051": command,
        "https://example.org": f"https://{site}",
    }
    servers = moved((DEPLOY / "nginx.conf").read_text(), changes)
    assert all(each.startswith("127.0.0.1:") for each in re.findall(r"^ *listen (\S+)", servers, re.MULTILINE))
    locations = re.search(r"^    location = /course .*?(?=^})", servers, re.MULTILINE | re.DOTALL)[0]
    servers = servers.replace(locations, locations + moved(locations, {"/course": "/other", own_site: spare}))
    (folder / "ladder.toml").write_text(SMALL_LADDER)
    (folder / "welcome.md").write_text("Good luck.")
    _, *words = shlex.split(moved(re.search(r"^ExecStart=(.*)", unit.replace("\\\n", ""), re.MULTILINE)[1], changes))
    with contextlib.closing(Cli(folder)) as cli, nginx(folder, servers, [site, command]):
        process, log = cli.start(*words)
        wait_until(lambda: process.poll() is not None or "Listening on" in log.read_text(), "the arena")
        assert process.poll() is None, log.read_text()
        token = cli("token", "create", "teacher", "--admin").stdout.strip()
        yield SimpleNamespace(
            folder=folder, origin=f"https://{site}", plain=plain, command=command, ca=ca, token=token, spare=spare
        )
