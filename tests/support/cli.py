"""Running the real `arena` command in a scratch folder."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

COMMAND = [sys.executable, "-m", "crazy8_arena.cli"]


def wait_until(condition, what, seconds=120, longest_pause=0.05):
    """Polls until `condition()` is true and returns it. The limit is only there to end a failing test."""
    began = time.monotonic()
    while not (found := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"gave up waiting for {what}"
        time.sleep(min(0.02 + waited / 2, longest_pause))
    return found


@dataclass
class Server:
    process: subprocess.Popen
    log: Path
    address: str
    web: str | None

    def kill(self):
        self.process.kill()
        self.process.wait()


class Cli:
    """`cli("run", "a", "b")` runs a command in `folder`, on its own data folder, and insists on its exit code."""

    command = COMMAND

    def __init__(self, folder, **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data = self.folder / "arena-data"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
        self.environment = inherited | environment
        self._started = []

    def __call__(self, *words, code=0, input=None, **environment):
        done = subprocess.run(
            [*self.command, *map(str, words)],
            cwd=self.folder,
            env=self.environment | environment,
            input=input or "",
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == code, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *words, **environment):
        return json.loads(self(*words, "--format", "json", **environment).stdout)

    def export(self, *words):
        return [json.loads(line) for line in self("export", *words).stdout.splitlines()]

    def start(self, *words, **environment):
        """In the background and in its own session, as a terminal would. Returns it and the file of its output."""
        log = self.folder / f"background-{len(self._started)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [*self.command, *map(str, words)],
                cwd=self.folder,
                env=self.environment | environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # on Windows, a console of its own
            )
        self._started.append(process)
        return process, log

    def serve(self, *words, listen="127.0.0.1:0", **environment):
        """Starts `arena serve` on a free port and waits for it. Add `"--web", "127.0.0.1:0"` for the site."""
        process, log = self.start("serve", "--listen", listen, *words, **environment)

        def listening():
            assert process.poll() is None, log.read_text("utf-8")
            return re.search(r"Listening on (\S+:\d+)", log.read_text("utf-8"))

        address = wait_until(listening, "the server")[1]
        web = re.search(r"The web site is at (\S+)", log.read_text("utf-8"))
        return Server(process, log, address, web and web[1])

    def close(self):
        for process in self._started:
            process.send_signal(signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(30)
            process.kill()
            process.wait()
