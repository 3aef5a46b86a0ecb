"""Started in place of a bot: runs its build on a copy of its files, and writes the copy to stdout as a zip.

The build can tamper with this process, so the arena trusts that zip no more than an upload. The checks here only
give an honest build a clear message. This file is sent as text, and needs nothing but the standard library.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

GAVE_UP = 111
"""The exit status after a failure that the last line of output explains."""


def main(copy: str | None, build: list[str], command: list[str], most_files: int, most_mb: int) -> None:
    if copy:
        os.chdir(shutil.copytree(".", copy, copy_function=shutil.copy))
    _run(build)
    files = _result(command)
    if len(files) > most_files:
        _give_up(f"left {len(files):,} files; the limit is {most_files:,}")
    if (size := sum(file.stat().st_size for file in files)) > most_mb << 20:
        _give_up(f"left {size / (1 << 20):,.1f} MB; the limit is {most_mb} MB")
    # Windows lets a pipe seem to seek, and `zipfile` would believe it.
    pipe: Any = SimpleNamespace(write=sys.stdout.buffer.write, flush=sys.stdout.buffer.flush)
    try:
        with zipfile.ZipFile(pipe, "w", strict_timestamps=False) as archive:
            for file in files:
                archive.write(file)
    except (OSError, UnicodeError) as error:
        _give_up(f"left a file that cannot be kept: {error}")


def _run(build: list[str]) -> None:
    program = os.path.abspath(build[0]) if os.path.dirname(build[0]) else build[0]
    try:
        # Windows tries endings such as .cmd only in `which`.
        status = subprocess.call([shutil.which(program) or program, *build[1:]], stdin=subprocess.DEVNULL, stdout=2)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and program == build[0]:
            _give_up(f"needs {program}, which is not installed or not on the PATH; `arena info` lists the languages")
        _give_up(f"cannot run {build[0]}: {error.strerror}")
    if status:
        _give_up(f"failed: {build[0]} " + (f"exited with status {status}" if status > 0 else f"got signal {-status}"))


def _result(command: list[str]) -> list[Path]:
    """Plain files, and links to those. Of a build cache, such as Cargo's target/, only what the command names."""
    root, files = Path.cwd().resolve(), set(map(Path, map(os.path.normpath, command)))
    files |= {Path(f"{program}.exe") for program in files}
    for folder, folders, names in os.walk("."):
        folders[:] = [name for name in folders if not os.path.exists(os.path.join(folder, name, "CACHEDIR.TAG"))]
        files.update(Path(folder, name) for name in names)
    inside = (file for file in files if not file.is_absolute() and ".." not in file.parts)
    return sorted(file for file in inside if os.path.isfile(file) and file.resolve().is_relative_to(root))


def _give_up(what: str) -> NoReturn:
    print(f"\nthe build {what}", file=sys.stderr, flush=True)
    os._exit(GAVE_UP)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
