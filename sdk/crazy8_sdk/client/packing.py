"""From a file, folder or zip on this machine to an upload."""

from __future__ import annotations

import contextlib
import os
import tempfile
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from crazy8_sdk.bot import Bot
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.files import read_toml
from crazy8_sdk.samples import samples
from crazy8_sdk.suggest import unknown
from crazy8_sdk.v1 import arena_pb2

BotLike = str | os.PathLike[str] | type[Bot]
"""A name that the arena knows, a path on this machine, or a class in this process."""

MAX_UPLOAD_MB = 100
MAX_UNPACKED_MB = 250
BOUNDED_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""Python inflates a zip's other methods without a bound on memory."""
MAX_FILES = 2000

MANIFEST = "bot.toml"
_CLUTTER = {
    *(".git", ".hg", ".svn", ".venv", ".tox", ".idea", ".vscode"),
    *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".ipynb_checkpoints"),
    *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"),
}
# A folder that holds one of these is a virtual environment, a build cache or an arena's data, whatever its name.
FOLDER_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "arena.db")
# What compilers leave beside the source. A bot that has a `build` is sent without it.
_PRODUCT_ENDINGS = (".class", ".o", ".exe", ".pdb", ".ilk", ".gch")
_PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\x00")  # Linux, macOS, Windows
_PIECE = 1 << 20


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith("._")


def is_product(path: Path, root: Path) -> bool:
    """Whether this file or folder of the bot in `root` is one that a build makes."""
    if path.is_dir():
        return path.suffix == ".dSYM" or path.name == "CMakeFiles" or path == root / "target"
    if path.suffix not in ("", ".out") or not path.is_file():
        return path.suffix in _PRODUCT_ENDINGS
    with path.open("rb") as file:
        return file.read(4) in _PROGRAM_STARTS


def read_manifest(folder: Path) -> dict[str, Any]:
    """Empty if there is none."""
    file = manifest_in(folder)
    return read_toml(file, MANIFEST) if file else {}


def manifest_in(folder: Path) -> Path | None:
    """Windows and macOS let people forget a file's letter case."""
    return _file_called(folder, MANIFEST)


def _file_called(folder: Path, name: str) -> Path | None:
    with contextlib.suppress(OSError):
        return max((path for path in folder.iterdir() if path.name.lower() == name and path.is_file()), default=None)
    return None


class LocalBot:
    """A bot that is packed and ready to send."""

    def __init__(self, ref: str, path: Path, name: str = "") -> None:
        self.ref = ref
        self._name = name
        path = Path(os.path.abspath(path))
        if path.name == MANIFEST:
            path = path.parent
        self._default_name = default_name(path)
        try:
            self._zip = _pack(path, ref)
        except (OSError, UnicodeError) as error:
            raise ArenaError(f"cannot read the bot {ref}: {error}") from None
        if (size := self._zip.seek(0, os.SEEK_END)) > MAX_UPLOAD_MB << 20:
            self._zip.close()
            raise _too_large(f"{ref} is {size / (1 << 20):.1f} MB zipped; the limit is {MAX_UPLOAD_MB} MB")

    def pieces(self) -> Iterator[arena_pb2.Upload]:
        with self._zip:
            self._zip.seek(0)
            yield arena_pb2.Upload(ref=self.ref, default_name=self._default_name, name=self._name)
            while data := self._zip.read(_PIECE):
                yield arena_pb2.Upload(ref=self.ref, data=data)


def default_name(path: Path) -> str:
    if path.is_dir():
        return path.name
    return path.parent.name if path.name.lower() == "bot.py" else path.stem


def locate(ref: str, base: Path) -> tuple[Path, str] | None:
    """The path and any new name in `[NAME=]PATH`, or `None` if `ref` names a bot that the arena has."""
    name, written = "", ref
    if "=" in ref and _existing(ref, base) is None:
        name, _, written = (part.strip() for part in ref.partition("="))
    path = _existing(written, base)
    if name or written.lower().endswith((".py", ".zip")) or "/" in written or "\\" in written:
        if path is None:
            raise ArenaError(_missing(written, base), "NOT_FOUND")
        return path, name
    holds_bot = path and any(_file_called(path, file) for file in (MANIFEST, "bot.py"))
    return (path, name) if path and (holds_bot or written in (".", "..", MANIFEST)) else None


def explain_unknown(message: str, ref: str, base: Path) -> str:
    """If `message` says that no bot is called `ref`, and a folder is: why `locate` passed over that folder."""
    path = _existing(ref, base)
    if not (path and path.is_dir() and unknown("bot", ref, []) in message):
        return message
    return (
        f"the folder {ref} has no bot.py and no {MANIFEST}, and the arena has no bot of that name; add a {MANIFEST} "
        "with the `command` that starts your bot, or with its Python file as `entry`"
    )


def as_text(bot: object) -> str:
    """A bot's name or path, as text."""
    if isinstance(bot, Bot):
        raise ArenaError(f"give the class {type(bot).__name__} itself, not an instance: each game makes its own")
    if callable(bot):
        raise ArenaError(f"{bot!r:.80} is not a bot: give a name, a path, or a class that extends crazy8_sdk.Bot")
    return os.fspath(bot) if isinstance(bot, os.PathLike) else str(bot)


def class_name(bot: type) -> str:
    """The name under which a class plays. A `Greedy` of one's own must not be refused for the sample's sake."""
    return f"my-{bot.__name__}" if bot.__name__.lower() in (*samples(), "all", "ladder") else bot.__name__


def local_name(bot: BotLike) -> str:
    """The name under which the arena knows a bot, given its name, its path or its class."""
    if isinstance(bot, type):
        return class_name(bot)
    ref = as_text(bot)
    located = locate(ref, Path.cwd())
    if located is None:
        return ref
    path, name = Path(os.path.abspath(located[0])), located[1]
    folder = path.parent if path.name == MANIFEST else path
    return name or str(read_manifest(folder).get("name") or default_name(folder))


def _existing(written: str, base: Path) -> Path | None:
    """Paths may have been typed on Windows, or with accents composed differently from the file's."""
    for text in (written, written.replace("\\", "/")):
        for form in (text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)):
            if form and os.path.exists(path := base / os.path.expanduser(form)):
                return path
    return None


def _missing(written: str, base: Path) -> str:
    folder = os.path.dirname(written)
    beside = os.listdir(base / folder) if os.path.isdir(base / folder) else []
    message = unknown("bot file", written, [os.path.join(folder, name) for name in beside])
    return message if "did you mean" in message else f"there is no file or folder {base / written}"


def _pack(path: Path, ref: str) -> IO[bytes]:
    if path.is_file() and path.suffix.lower() == ".zip":
        return path.open("rb")
    if not (path.is_dir() or (path.is_file() and path.suffix.lower() == ".py")):
        raise ArenaError(f"{ref} is not a bot: give a .py file, a folder or a zip")
    files = _folder_files(path, ref) if path.is_dir() else {path.name: path}
    if (size := sum(file.stat().st_size for file in files.values())) > MAX_UNPACKED_MB << 20:
        raise _too_large(f"{ref} holds {size / (1 << 20):.1f} MB; the limit is {MAX_UNPACKED_MB} MB")
    packed = tempfile.TemporaryFile()  # noqa: SIM115 (closed once it has been sent)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for name, file in files.items():
            archive.write(file, name)
    return packed


def _folder_files(root: Path, ref: str) -> dict[str, Path]:
    files: dict[str, Path] = {}
    has_build = "build" in read_manifest(root)
    for file in (*_walk(root, root.resolve(), ref, has_build), *(() if has_build else _named_in_command(root))):
        files[file.relative_to(root).as_posix()] = file
    return files


def _walk(top: Path, root: Path, ref: str, has_build: bool) -> Iterator[Path]:
    waiting, files, folders = [top], 0, 0
    while waiting:
        for path in sorted(waiting.pop().iterdir()):
            if is_clutter(path.name) or any(os.path.exists(path / marker) for marker in FOLDER_MARKERS):
                continue
            if has_build and is_product(path, top):
                continue
            if not Path(os.path.realpath(path)).is_relative_to(root):
                raise ArenaError(f"{path} is a link that leaves the bot's folder; copy what it points to instead")
            if path.is_dir() and not path.parent.resolve().is_relative_to(path.resolve()):
                waiting.append(path)
                folders += 1
            elif path.is_file():
                yield path
                files += 1
            if max(files, folders) > MAX_FILES:
                where = f"; it was passed in {path.relative_to(top).parts[0]}" if path.parent != top else ""
                raise _too_large(f"{ref} holds more than the limit of {MAX_FILES} files{where}")


def _named_in_command(root: Path) -> Iterator[Path]:
    """A compiled bot usually lives in a build cache, such as target/, which is otherwise left out."""
    command = read_manifest(root).get("command", [])
    for word in command if isinstance(command, list) else str(command).split():
        named = os.path.normpath(root / str(word).replace("\\", "/"))
        for path in (Path(named), Path(f"{named}.exe")):
            if path.is_relative_to(root) and os.path.isfile(path) and path.resolve().is_relative_to(root.resolve()):
                yield path


def _too_large(message: str) -> ArenaError:
    return ArenaError(message, "RESOURCE_EXHAUSTED")
