"""The Compose file, used as docs/docker.md says."""

import json
import os
import subprocess
import sys
import urllib.request
import uuid
from pathlib import Path

import pytest

from crazy8_arena.runners.docker.settings import LABEL
from crazy8_sdk import Client
from support.bots import write_bot
from support.cluster import PATIENT, games_of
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
        self.environment = os.environ | {
            "CRAZY8_BASE": base_image(),
            "CRAZY8_ARENA_IMAGE": self.images[0],
            "CRAZY8_BOT_IMAGE": self.images[1],
            "CRAZY8_LISTEN": "127.0.0.1:",
            "CRAZY8_WEB": "127.0.0.1:",
        }

    def compose(self, *arguments):
        file = ROOT / "docker" / "compose.yaml"
        return run(*compose_command(), "-p", self._project, "-f", file, *arguments, env=self.environment)

    def up(self, *options, profile=None):
        self.compose(*(("--profile", profile) if profile else ()), "up", "--detach", *options)
        container = self.compose("ps", "-q", "arena")

        def listening():
            output = subprocess.run(["docker", "logs", container], capture_output=True, text=True).stderr
            assert docker("inspect", "--format", "{{.RestartCount}}", container) == "0", output
            return "Listening on" in output

        eventually(listening, 180)
        self.server, self.web = (docker("port", container, port) for port in (50051, 8000))

    def bots(self):
        """Who started each running bot."""
        rows = docker("ps", "--format", f'{{{{.Image}}}} {{{{.Label "{LABEL}"}}}}').splitlines()
        return [starter for image, _, starter in (row.partition(" ") for row in rows) if image == self.images[1]]

    def client(self, token, *arguments):
        return run(ARENA, "--server", self.server, *arguments, env=os.environ | {"ARENA_TOKEN": token})


@pytest.fixture
def stack():
    compose_command()
    bot_image(), arena_image()  # their layers are kept between runs, and Compose's build finds them
    stack = Stack()
    yield stack
    stack.compose("--profile", "cluster", "down", "--volumes")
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
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{stack.web}/") as page:
        assert page.status == 200


@pytest.mark.thorough
def test_workers_play_over_tls_and_killing_one_changes_no_game(stack, client, tmp_path):
    stack.environment["CRAZY8_OPTIONS"] = "--insecure --cluster tls://scheduler"
    stack.environment["CRAZY8_WORKER_OPTIONS"] = "--workers 1"
    stack.up("--build", "--scale", "worker=2", profile="cluster")
    token = stack.compose("exec", "-T", "arena", "arena", "token", "create", "ada", "--admin")
    # Slow only in a container, so that there is time to kill a worker.
    slow = write_bot(tmp_path / "slow.py", members="def __init__(self): time.sleep(os.path.isdir('/bot') * 1.5)")
    settings = {"bots": [slow, "random"], "deals": 6, "clock": PATIENT}

    with Client(stack.server, token=token) as hosted:
        eventually(lambda: hosted.info().workers == 2, 180)
        doomed, _ = stack.compose("--profile", "cluster", "ps", "-q", "worker").split()
        tournament = hosted.run(**settings)
        eventually(lambda: sum(starter.startswith("worker-") for starter in stack.bots()) == 4, 180)
        docker("kill", doomed)
        games = games_of(tournament.wait())
        seed = next(tournament.records())["seed"]
        assert hosted.info().workers == 1
    eventually(lambda: not stack.bots(), 60)
    assert len(games) == 12
    assert games == games_of(client.run(**settings, seed=seed).wait())
