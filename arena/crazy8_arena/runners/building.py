"""Running a bot's build. To a runner it is one more bot, with other limits, so it is confined in just the same way."""

from __future__ import annotations

import json
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from time import monotonic
from typing import IO

from crazy8_arena.bots import archive
from crazy8_arena.bots.build import Builds
from crazy8_arena.bots.manifest import with_own_program
from crazy8_arena.bots.package import Package
from crazy8_arena.errors import ArenaFailure, BadInput
from crazy8_arena.runners.base import SCRATCH, Exit, Limits, RunnerSpec, RunningBot
from crazy8_arena.runners.inside import builder
from crazy8_arena.runners.log import Log
from crazy8_arena.runners.registry import runner_for
from crazy8_arena.runners.streams import Streams
from crazy8_sdk.client.packing import MAX_FILES, MAX_UNPACKED_MB

SECONDS = 120
LIMITS = Limits(memory_mb=2048, processes=256, cpus=1, scratch_mb=1024)
# For your own builds, and for those that have succeeded before: a busy machine must not fail them.
_PATIENCE = 5
_LARGEST_ZIP = (MAX_UNPACKED_MB + 8) << 20
# A compiler's first complaints matter most, and a build tool's last.
_FIRST_SHOWN, _LAST_SHOWN = 4000, 2000
_JAVA_NOTICE = re.compile(r"^Picked up JAVA_TOOL_OPTIONS: .*\n", re.MULTILINE)


class BuildFailed(BadInput):
    """The message is the build's output, and its last line says how it ended."""


def stated_limits() -> dict[str, float]:
    return {
        "build_s": SECONDS,
        "build_memory_mb": LIMITS.memory_mb,
        "build_processes": LIMITS.processes,
        "build_scratch_mb": LIMITS.scratch_mb,
    }


def built(package: Package, spec: RunnerSpec, proven: bool = False) -> Package:
    """The package as it is started, which is itself unless it has a build.

    If the build fails, what an earlier toolchain made will do. Without that this raises `BuildFailed`, or for a
    `proven` version `ArenaFailure`: it has been built before, and its files have not changed since.
    """
    if not package.build:
        return package
    builds = Builds(Path(spec.builds or _passing_folder().name))
    seconds = SECONDS * (_PATIENCE if proven or spec.name == "process" else 1)

    def build(folder: Path) -> None:
        try:
            _build(package, spec, seconds, folder)
        except BuildFailed as failure:
            if earlier := builds.newest(package.hash, f"{spec.name}-"):
                shutil.copytree(earlier, folder)
            elif proven:
                bot = package.name or package.hash[:12]
                raise ArenaFailure(f"the {spec.name} runner cannot build the bot {bot} again:\n{failure}") from None
            else:
                raise

    try:
        folder = builds.get(package.hash, f"{spec.name}-{runner_for(spec).toolchain(package.build[0])}", build)
    except OSError as error:
        raise ArenaFailure(f"cannot keep a build in {builds.folder}: {error}") from error
    command = package.command and with_own_program(folder, package.command)
    return replace(package, folder=folder, command=command, build=None)


@cache
def _passing_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="crazy8-builds-")


def _build(package: Package, spec: RunnerSpec, seconds: float, folder: Path) -> None:
    runner, log, packed = runner_for(replace(spec, limits=LIMITS)), Log(), folder.with_suffix(".zip")
    orders = {
        "copy": None if spec.name == "process" else f"{SCRATCH}/bot",  # that runner has made a copy
        "build": package.build,
        "command": package.command or (),
        "most_files": MAX_FILES,
        "most_mb": MAX_UNPACKED_MB,
    }
    command = (runner.python(), "-ISc", Path(builder.__file__).read_text(encoding="utf-8"), json.dumps(orders))
    with packed.open("wb") as file:
        process = runner.start(replace(package, entry=None, command=command, speaks_lines=True), log)
        problem = _see_through(process, seconds, file)
    log.settle()
    if problem is None:
        try:
            return archive.unpack(packed, folder, stored=True)
        except BadInput as refusal:
            problem = f"the build left files that cannot be kept: {refusal}"
    raise BuildFailed(f"{_words(log)}\n{problem}".strip())


def _see_through(process: RunningBot, seconds: float, file: IO[bytes]) -> str | None:
    """What went wrong, if anything did. It is empty if the output says."""
    with ThreadPoolExecutor(1) as thread:
        try:
            streams = process.streams()
            streams.end_input()
            receiving, deadline = thread.submit(_receive, streams, file), monotonic() + seconds
            while (ended := process.exit(0.1)) is None:
                if receiving.done() and not receiving.result():
                    return f"the build left more than the limit of {MAX_UNPACKED_MB} MB"
                if monotonic() > deadline:
                    return f"the build took longer than the limit of {seconds:g} s"
        finally:
            process.stop()
    receiving.result()
    if ended == Exit.from_status(0):
        return None
    return "" if ended == Exit.from_status(builder.GAVE_UP) else f"the build {ended.description}"


def _receive(streams: Streams, file: IO[bytes]) -> bool:
    """Whether all of it fitted."""
    while data := streams.read():
        if file.tell() + len(data) > _LARGEST_ZIP:
            return False
        file.write(data)
    return True


def _words(log: Log) -> str:
    text = _JAVA_NOTICE.sub("", log.text()).strip()
    if len(text) > _FIRST_SHOWN + _LAST_SHOWN:
        return f"{text[:_FIRST_SHOWN]}\n[more is left out]\n{text[-_LAST_SHOWN:]}"
    return text
