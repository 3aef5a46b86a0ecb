"""The files that a sandbox shows: programs, libraries, the SDK and the bot's own, all read-only."""

from __future__ import annotations

import glob
import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import crazy8_sdk
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.runners import inside
from crazy8_arena.runners.base import BOT_FOLDER, SCRATCH

OWN_CODE = "/opt/crazy8"
_OWN_PACKAGES = {"crazy8_sdk": Path(crazy8_sdk.__file__).parent, "crazy8_inside": Path(inside.__file__).parent}

# Not all of /usr or /etc, where people also keep checkouts, data and keys.
_SYSTEM = (
    *("/usr/bin", "/usr/sbin", "/usr/lib*", "/usr/share", "/usr/local/bin", "/usr/local/lib*"),
    *("/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/java*"),
    *("/usr/include", "/usr/local/include", "/usr/local/go"),  # for builds
)
_DEVICES = (
    *(word for name in ("null", "full", "random", "urandom") for word in ("--dev-bind", *[f"/dev/{name}"] * 2)),
    # It reads the same, but cannot be mapped as shared memory that no process would be charged for.
    *("--dev-bind", "/dev/full", "/dev/zero"),
    *("--symlink", SCRATCH, "/dev/shm"),
    *("--symlink", "/proc/self/fd", "/dev/fd"),
    *("--symlink", "/proc/self/fd/0", "/dev/stdin"),
    *("--symlink", "/proc/self/fd/1", "/dev/stdout"),
    *("--symlink", "/proc/self/fd/2", "/dev/stderr"),
)

# A sandbox cannot save bytecode, and compiling gRPC or NumPy for every match would take longer than playing it.
_PREPARE = """
import compileall, contextlib, importlib.util, os, sys
if sys.version_info < (3, 11):
    sys.exit("it is Python %d.%d, and bots need 3.11 or later" % sys.version_info[:2])
print(sys.executable, sys.prefix, sys.base_prefix, sep="\\0", end="")
for folder in sys.argv[1:]:
    if os.access(folder, os.W_OK):
        compileall.compile_dir(folder, quiet=2)
sys.path.insert(0, os.path.dirname(sys.argv[1]))
for library, user in (("grpc", "crazy8_sdk.serving.server"), ("numpy", "numpy.random")):
    spec = importlib.util.find_spec(library)
    if spec and spec.cached and not os.path.exists(spec.cached) and os.access(os.path.dirname(spec.origin), os.W_OK):
        with contextlib.suppress(ImportError):
            __import__(user)
"""


@dataclass(frozen=True)
class Interpreter:
    executable: str
    paths: tuple[str, ...]
    """What it needs in order to run: not whole prefixes, since a virtual environment may share its folder."""

    @staticmethod
    def find(python: str) -> Interpreter:
        own = map(str, _OWN_PACKAGES.values())
        try:
            answer = subprocess.run([python, "-I", "-c", _PREPARE, *own], capture_output=True, check=True).stdout
            executable, *prefixes = os.fsdecode(answer).split("\0")
        except (OSError, subprocess.CalledProcessError) as error:
            why = error.strerror if isinstance(error, OSError) else error.stderr.decode(errors="replace")[-500:]
            raise ArenaFailure(f"cannot run {python}, the Python for bots: {why}".rstrip()) from error
        prefixes += [os.path.realpath(prefix) for prefix in prefixes]  # where it was built to look for libraries
        parts = [os.path.join(prefix, part) for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
        return Interpreter(executable, (*filter(os.path.exists, parts), *_links_from(executable)))


def _links_from(path: str) -> list[str]:
    """Every name by which a chain of symbolic links reaches its file."""
    if not os.path.islink(path):
        return [path]
    return [path, *_links_from(os.path.normpath(os.path.join(os.path.dirname(path), os.readlink(path))))]


class Mounts:
    def __init__(self, interpreter: Interpreter, scratch_mb: int | None) -> None:
        self._shown: list[Path] = []
        self._options = [] if scratch_mb is None else ["--size", str(scratch_mb << 20)]
        self._options += ["--perms", "1777", "--tmpfs", SCRATCH]
        system = [path for pattern in _SYSTEM for path in sorted(glob.glob(pattern))]
        for path in map(Path, (*system, *interpreter.paths)):
            if not any(map(path.is_relative_to, self._shown)):
                self._shown.append(path)
                linked = path.is_symlink() and str(path) in (*system, *_links_from(interpreter.executable))
                self._options += _with_parents("--symlink", os.readlink(path), path) if linked else _show(path, path)
        for name, folder in _OWN_PACKAGES.items():
            self._options += _show(folder, Path(OWN_CODE, name))

    def options(self, folder: Path, replaced: Mapping[Path, int]) -> list[str]:
        """Bubblewrap's options for a bot whose files are in `folder`, but for those `replaced` by open files."""
        own = ("--ro-bind", str(folder.absolute()), BOT_FOLDER, "--proc", "/proc", "--dir", "/dev", *_DEVICES)
        options = [*self._options, *self._covers(folder), *own]
        for path, descriptor in replaced.items():
            options += ["--perms", "755", "--ro-bind-data", str(descriptor), f"{BOT_FOLDER}/{path}"]
        return [*options, "--remount-ro", "/"]

    def _covers(self, folder: Path) -> list[str]:
        """The data folder is a private folder above the bot's. Should it lie among the libraries, it is covered."""
        private = [parent for parent in folder.resolve().parents if not parent.stat().st_mode & 0o007]
        options = []
        for shown in self._shown:
            real = shown.resolve()
            if within := [parent for parent in private if real in parent.parents]:
                place = str(shown / within[-1].relative_to(real))
                options += ["--tmpfs", place, "--remount-ro", place]
        return options


def _show(source: Path, place: Path) -> list[str]:
    return _with_parents("--ro-bind", str(source), place)


def _with_parents(option: str, source: str, place: Path) -> list[str]:
    """Left to itself, bubblewrap makes missing parents that only their owner may enter."""
    return ["--dir", str(place.parent), option, source, str(place)]
