"""The lines of an export, from a file as people save it."""

from __future__ import annotations

import contextlib
import gzip
import io
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from crazy8_arena.errors import BadInput, Newer
from crazy8_arena.records.schema import GameRecord
from crazy8_sdk.client.files import decode
from crazy8_sdk.client.packing import BOUNDED_COMPRESSIONS, is_clutter
from crazy8_sdk.game.exported import EXPORT_FORMAT
from crazy8_sdk.game.shuffle import SHUFFLE_VERSION

LONGEST_LINE = 64 << 20
_SHORT_LINE = 1 << 20
_GAME = TypeAdapter(GameRecord)


class Malformed(Exception):
    """A line that is not a game. The message follows "line N"."""


def read_game(text: str) -> GameRecord:
    # Parsing costs memory for each value, and the events of a long game have far fewer for their length.
    if len(text) > _SHORT_LINE and sum(map(text.count, ",[{")) > len(text) // 4:
        raise Malformed("is not a game: it holds more values than one for every 4 characters")
    try:  # apart from validating, where each error would hold its own copy of the line's values
        parsed = from_json(text)
    except ValueError:
        raise Malformed("is not whole JSON") from None
    if not isinstance(parsed, dict):
        raise Malformed("is not a game")
    try:
        game = _GAME.validate_python(parsed)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        if isinstance(parsed.get("format"), int) and parsed["format"] != EXPORT_FORMAT:
            raise Newer("export format", parsed["format"]) from None
        name = f"({parsed['game']!s:.30}) " if "game" in parsed else ""
        raise Malformed(f"{name}is not a game: {'.'.join(map(str, first['loc']))}: {first['msg'].lower()}") from None
    if game["format"] != EXPORT_FORMAT:
        raise Newer("export format", game["format"])
    if not 1 <= game["shuffle"] <= SHUFFLE_VERSION:
        raise Newer("shuffle version", game["shuffle"])
    by_seat = game["seats"], game["versions"], game["owners"], game["hashes"], game["places"]
    if any(len(values) != game["players"] for values in by_seat):
        raise Malformed(f"({game['game']}) lacks a bot, version, owner, hash or place for each of its players")
    return game


def lines(path: Path) -> Iterator[tuple[int, str]]:
    """Numbered from 1, without the blank ones."""
    try:
        with contextlib.ExitStack() as cleanup:
            text, number = _open_text(path, cleanup), 0
            while line := text.readline(LONGEST_LINE):
                number += 1
                if len(line) == LONGEST_LINE:
                    raise BadInput(f"line {number:,} of {path} is longer than the limit of {LONGEST_LINE >> 20} MB")
                if line := line.strip("\ufeff \t\r\n"):  # files that were joined have a mark in the middle
                    yield number, line
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        raise BadInput(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def _open_text(path: Path, cleanup: contextlib.ExitStack) -> io.TextIOWrapper:
    file: Any = sys.stdin.buffer if str(path) == "-" else cleanup.enter_context(path.open("rb"))
    if file.peek(2).startswith(b"\x1f\x8b"):
        file = cleanup.enter_context(gzip.GzipFile(fileobj=file))
    elif file.peek(2).startswith(b"PK"):
        file = file if file.seekable() else cleanup.enter_context(_spooled(file))
        file = cleanup.enter_context(_only_member(path, cleanup.enter_context(zipfile.ZipFile(file))))
    encoding = decode(file.peek(4)[:4]).encoding  # an export can be too large to decode at once
    return cleanup.enter_context(io.TextIOWrapper(file, encoding, errors="replace"))


@contextlib.contextmanager
def _spooled(pipe: IO[bytes]) -> Iterator[IO[bytes]]:
    """A zip is read from its end, which a pipe does not allow."""
    with tempfile.TemporaryFile() as file:
        shutil.copyfileobj(pipe, file)
        yield file


def _only_member(path: Path, archive: zipfile.ZipFile) -> IO[bytes]:
    names = [
        name for name in archive.namelist() if not name.endswith("/") and not any(map(is_clutter, name.split("/")))
    ]
    exports = [name for name in names if name.lower().endswith(".jsonl")] or names
    if len(exports) != 1:
        raise BadInput(f"{path} holds {len(exports)} files that could be the export; unpack it and give one")
    if archive.getinfo(exports[0]).compress_type not in BOUNDED_COMPRESSIONS:
        raise BadInput(f"{path} uses an unusual compression; unpack it, or zip it with the ordinary one, Deflate")
    return archive.open(exports[0])
