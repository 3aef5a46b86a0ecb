"""The Compose file, used as docs/docker.md says."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from support.containers import ROOT, arena_image, base_image, bot_image, compose_command, docker, may_build, run
from support.probes import FIRST_LEGAL, eventually

pytestmark = may_build

ARENA = Path(sys.executable).with_name("arena")
# It is refused unless it has NumPy, and neither root's rights nor the server's data or engine.
ENTRY = f"""
import os, numpy
assert os.getuid() != 0 and not os.path.exists("/data") and not os.path.exists("/var/run/docker.sock")
{FIRST_LEGAL}"""


class Stack:
    def __init__(self):
        self._project = f"crazy8-test-{uuid.uuid4().hex[:12]}"
        self.images = [f"{self._project}-arena", f"{self._project}-bot"]
        self._environment = os.environ | {
            "CRAZY8_BASE": base_image(),
            "CRAZY8_ARENA_IMAGE": self.images[0],
            "CRAZY8_BOT_IMAGE": self.images[1],
            "CRAZY8_LISTEN": "127.0.0.1:",
        }

    def compose(self, *arguments):
        file = ROOT / "docker" / "compose.yaml"
        return run(*compose_command(), "-p", self._project, "-f", file, *arguments, env=self._environment)

    def up(self, *options):
        self.compose("up", "--detach", *options)
        container = self.compose("ps", "-q", "arena")

        def listening():
            output = subprocess.run(["docker", "logs", container], capture_output=True, text=True).stderr
            assert docker("inspect", "--format", "{{.RestartCount}}", container) == "0", output
            return "Listening on" in output

        eventually(listening, 180)
        self.server = docker("port", container, 50051)

    def client(self, token, *arguments):
        return run(ARENA, "--server", self.server, *arguments, env=os.environ | {"ARENA_TOKEN": token})


@pytest.fixture
def stack():
    compose_command()
    bot_image(), arena_image()  # their layers are kept between runs, and Compose's build finds them
    stack = Stack()
    yield stack
    stack.compose("down", "--volumes")
    subprocess.run(["docker", "rmi", *stack.images], capture_output=True)


def test_one_command_hosts_an_arena_whose_data_outlives_its_container(stack, tmp_path):
    stack.up("--build")
    token = stack.compose("exec", "-T", "arena", "arena", "token", "create", "ada")
    (tmp_path / "mine.py").write_text(ENTRY)
    stack.client(token, "submit", tmp_path / "mine.py")
    table = json.loads(stack.client(token, "run", "mine", "random", "--deals", "20", "--format", "json"))
    assert {(row["bot"], row["games"], row["faults"]) for row in table} == {("mine", 40, 0), ("random", 40, 0)}
    tournament = json.loads(stack.client(token, "tournaments", "--format", "json"))
    [private] = [each["id"] for each in tournament if each["owner"] == "ada"]

    stack.compose("down")
    stack.up()
    assert json.loads(stack.client(token, "ratings", private, "--format", "json")) == table


def test_the_arena_image_has_the_cluster_extra():
    code = "import distributed; print(distributed.Worker.__name__)"
    assert docker("run", "--rm", "--network", "none", arena_image(), "python3", "-c", code) == "Worker"
