"""A real Dask scheduler and workers, each in its own process on the loopback, and a bot that can be held mid-match."""

import re
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

from support.bots import write_bot
from support.cli import COMMAND, Cli, wait_until
from support.processes import running

DASK = [sys.executable, "-m", "dask"]
# Long enough that neither a held bot nor a loaded machine causes a fault.
PATIENT = {"start_s": 300, "move_ms": 60_000, "reserve_ms": 600_000}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


@dataclass
class Node:
    process: subprocess.Popen
    log: Path
    address: str = ""

    def says(self, pattern, times=1):
        """Waits for it, and returns what its last occurrence captured."""

        def said():
            ended = self.process.poll() is not None
            found = re.findall(pattern, self.log.read_text())
            assert len(found) >= times or not ended, self.log.read_text()
            return found[times - 1 :]

        return wait_until(said, f"{pattern!r} in {self.log}")[-1]

    def descendants(self):
        return {child.pid for child in psutil.Process(self.process.pid).children(recursive=True)}

    def kill(self):
        self.process.kill()
        self.process.wait()


class Cluster:
    """`environment` is for every process that it starts."""

    def __init__(self, folder, **environment):
        self.folder = Path(folder)
        self._environment = Cli(folder, **environment).environment
        self._nodes = []

    def scheduler(self, port=0, **environment):
        words = ("cluster", "scheduler", "--listen", f"127.0.0.1:{port}", "--dashboard-port", 0)
        node = self.start(*COMMAND, *words, **environment)
        node.address = node.says(r"The scheduler is at (\S+)")
        return node

    def worker(self, scheduler, matches=1, wait=True, **environment):
        words = ("cluster", "worker", scheduler, "--workers", matches, "--scratch", self.folder)
        node = self.start(*COMMAND, *words, **environment)
        if wait:
            node.address = node.says(r"Joined as (\S+),")
        return node

    def plain_scheduler(self):
        node = self.start(*DASK, "scheduler", "--host", "127.0.0.1", "--port", 0, "--dashboard-address", "127.0.0.1:0")
        node.address = node.says(r"Scheduler at: +(\S+)")
        return node

    def plain_worker(self, scheduler, threads):
        words = ("--nthreads", threads, "--local-directory", self.folder, "--dashboard-address", "127.0.0.1:0")
        node = self.start(*DASK, "worker", scheduler, "--host", "127.0.0.1", *words)
        node.says("Registered to")
        node.address = node.says(r"Start worker at: +(\S+)")
        return node

    def start(self, *command, **environment):
        log = self.folder / f"node-{len(self._nodes)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=self.folder,
                env=self._environment | environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._nodes.append(Node(process, log))
        return self._nodes[-1]

    def close(self):
        for node in reversed(self._nodes):
            node.kill()


class Gate:
    """While it is shut, its bot stops in the middle of every match."""

    def __init__(self, folder):
        self._folder = Path(folder) / "gate"
        self._folder.mkdir()
        self._shut = self._folder / "shut"
        choose = f"""
            TURNS.append(None)
            if len(TURNS) == 20 and os.path.exists({str(self._shut)!r}):
                open(os.path.join({str(self._folder)!r}, f"{{os.getpid()}}.pid"), "w").close()
                while os.path.exists({str(self._shut)!r}):
                    time.sleep(0.05)
            return self.rng.choice(view.legal)
        """
        self.bot = write_bot(Path(folder) / "gated" / "bot.py", choose, top="TURNS = []")

    def shut(self):
        self._shut.touch()

    def open(self):
        self._shut.unlink()

    def held(self):
        """The process ids of the bots that wait at it."""
        return set(running(int(path.stem) for path in self._folder.glob("*.pid")))

    def holds(self, count):
        wait_until(lambda: len(self.held()) == count, f"{count} bots at the gate")
        return self.held()


def games_of(tournament):
    """Without what names the tournament."""
    keys = ("variant", "deal", "seats", "places", "moves", "faults", "rounds", "hashes")
    return [{key: record[key] for key in keys} for record in tournament.records()]
