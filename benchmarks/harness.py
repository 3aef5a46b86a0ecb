"""What the benchmarks of whole commands share."""

from __future__ import annotations

import compileall
import os
import platform
import re
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from crazy8_arena.bots.samples import samples
from crazy8_arena.store.store import Store
from crazy8_sdk import Client

ARENA = str(Path(sys.executable).with_name("arena"))


class Play(NamedTuple):
    """A move is any action of a player, forced ones included."""

    seconds: float
    games: int
    moves: int
    asked: int

    @property
    def rate(self) -> float:
        return self.moves / self.seconds


class Usage(NamedTuple):
    seconds: float
    peak_mb: float
    """Of the largest single process: the arena or one of its workers."""


def check_out(commit: str, folder: Path) -> Path:
    """Another commit's source, for `arena` to run with today's libraries."""
    packed = subprocess.run(["git", "archive", commit], cwd=Path(__file__).parents[1], capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=packed.stdout, check=True)
    compileall.compile_dir(folder, quiet=2)
    return folder


def environment_for(source: Path | None) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
    if source:
        environment["PYTHONPATH"] = os.pathsep.join([str(source / "sdk"), str(source / "arena")])
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or compiling the imports would be measured every time
    return environment


def arena(data: Path, *words: object, source: Path | None = None) -> Usage:
    """Run the command as a user would, from the start of its interpreter to its exit."""
    began = time.perf_counter()
    with subprocess.Popen(
        [ARENA, "--data", str(data), *map(str, words)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=environment_for(source),
    ) as process:
        errors = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(errors.strip())
    return Usage(time.perf_counter() - began, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10))


class Server(NamedTuple):
    data: Path
    source: Path | None
    address: str
    said: str

    def token(self, user: str, *more: str) -> str:
        command = [ARENA, "--data", self.data, "token", "create", user, *more]
        return re.search(r"c8_\w+", subprocess.check_output(command, env=environment_for(self.source), text=True))[0]

    def client(self, user: str, *more: str) -> Client:
        return Client(self.address, self.token(user, *more))


@contextmanager
def serving(folder: Path, *options: object, source: Path | None = None) -> Iterator[Server]:
    """`arena serve` with the default ladder."""
    data, ladder, log = folder / "data", folder / "ladder.toml", folder / "log"
    ladder.write_text("")
    command = [ARENA, "--data", data, "serve", "--ladder", ladder, "--listen", "127.0.0.1:0", *map(str, options)]
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors, env=environment_for(source)) as server:
        try:
            while not (listening := re.search(r"Listening on (\S+:\d+)", log.read_text())):
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
            yield Server(data, source, listening[1], log.read_text())
        finally:
            server.terminate()


def random_bots(count: int) -> list[str]:
    """Copies of the `random` sample, given as a user's files are."""
    return [f"random-{number}={samples()['random']}" for number in range(count)]


def stored_play(data: Path, seconds: float) -> Play:
    with closing(Store(data)) as store:
        if store.tournaments.get(1).faults:
            raise RuntimeError("a bot had faults, so the figure would mean nothing")
        counts = [(len(match.games), match.total_moves(), match.asked) for match in store.matches.of(1)]
    return Play(seconds, *map(sum, zip(*counts, strict=True)))


def print_row(cells: Sequence[object]) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(titles: Sequence[str]) -> None:
    print()
    print_row(titles)
    print_row(["---", *["--:"] * (len(titles) - 1)])


def machine() -> str:
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    return f"{os.cpu_count()} CPUs, {platform.system()} {platform.machine()}, {versions}"
