"""The lines of an export, from a file as people save it, and the shape that each must have."""

from __future__ import annotations

import codecs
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
from typing import IO, Annotated, Any, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from crazy8_arena.errors import BadInput
from crazy8_arena.records.write import EXPORT_FORMAT
from crazy8_arena.tournament.config import MAX_BOTS, MAX_DEALS, MAX_DEALS_PER_MATCH, MAX_TABLES
from crazy8_arena.tournament.plan import COMPARISON_METHOD
from crazy8_arena.tournament.schedule import SCHEDULE_FORMAT
from crazy8_arena.tournament.variants import MAX_VARIANTS
from crazy8_sdk.client.packing import is_clutter
from crazy8_sdk.game.shuffle import SHUFFLE_VERSION
from crazy8_sdk.game.table import MAX_PLAYERS, MIN_PLAYERS

LONGEST_LINE = 64 << 20
_STRICT = ConfigDict(strict=True)
_Count = Annotated[int, Field(ge=0)]
_Seats = Annotated[int, Field(ge=MIN_PLAYERS, le=MAX_PLAYERS)]


@with_config(_STRICT)
class FaultLine(TypedDict):
    seat: _Count
    kind: str
    round: _Count
    move: _Count


@with_config(_STRICT)
class RoundLine(TypedDict):
    dealer: int
    hands: list[list[str]]
    starter: str
    redrawn: NotRequired[list[str]]
    end: str
    points: list[int]
    events: list[dict[str, Any]]


@with_config(_STRICT)
class ScheduleLine(TypedDict):
    format: int
    bots: Annotated[list[str], Field(min_length=2, max_length=MAX_BOTS + MAX_PLAYERS)]
    variants: Annotated[list[str], Field(min_length=1, max_length=MAX_VARIANTS)]
    players: Annotated[list[_Seats], Field(min_length=1, max_length=MAX_PLAYERS)]
    deals: Annotated[int, Field(ge=1, le=MAX_DEALS)]
    deals_per_match: Annotated[int, Field(ge=1, le=MAX_DEALS_PER_MATCH)]
    tables: Annotated[int, Field(ge=1, le=MAX_TABLES)] | None
    gauntlet: Annotated[list[_Count], Field(max_length=MAX_BOTS)]
    field: NotRequired[_Count]
    first_stage: NotRequired[Annotated[int, Field(ge=1)]]


@with_config(_STRICT)
class TermsLine(TypedDict):
    margin: Annotated[float, Field(ge=0, le=100)]
    max_deals: int
    method: int


@with_config(_STRICT)
class EntrantLine(TypedDict):
    position: _Count
    owner: str
    hash: str


@with_config(_STRICT)
class UnplayedLine(TypedDict):
    entrants: list[EntrantLine]
    rules: dict[str, dict[str, Any]]


@with_config(_STRICT)
class GameLine(TypedDict):
    """Fields that this release does not know are dropped."""

    format: int
    game: Annotated[str, Field(pattern=r"^t[0-9]{1,9}-g(0|[1-9][0-9]{0,8})$")]
    tournament: str
    variant: str
    players: _Seats
    deal: Annotated[int, Field(ge=0, le=MAX_DEALS)]
    seats: list[str]
    versions: list[Annotated[int, Field(ge=0, lt=2**31)]]
    owners: list[str]
    hashes: list[str]
    places: list[int]
    moves: int
    faults: list[FaultLine]
    rounds: Annotated[list[RoundLine], Field(min_length=1)]
    rules: dict[str, Any]
    shuffle: int
    seed_hash: str
    plan_hash: str
    seed: NotRequired[str]
    status: NotRequired[str]
    games_played: NotRequired[_Count]
    schedule: NotRequired[ScheduleLine]
    comparison: NotRequired[TermsLine]
    unplayed: NotRequired[UnplayedLine]


_GAME = TypeAdapter(GameLine)
_ANY: TypeAdapter[Any] = TypeAdapter(Any)


class Malformed(Exception):
    """A line that is not a game. The message follows "line N"."""


def read_game(text: str) -> GameLine:
    try:
        game = _GAME.validate_json(text)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        if first["type"] == "json_invalid":
            raise Malformed("is not whole JSON") from None
        if not isinstance(parsed := _ANY.validate_json(text), dict):
            raise Malformed("is not a game") from None
        if isinstance(parsed.get("format"), int):
            _require_known("export format", parsed["format"], EXPORT_FORMAT)
        name = f"({parsed['game']!s:.30}) " if "game" in parsed else ""
        raise Malformed(f"{name}is not a game: {'.'.join(map(str, first['loc']))}: {first['msg'].lower()}") from None
    _require_known("export format", game["format"], EXPORT_FORMAT)
    _require_known("shuffle version", game["shuffle"], SHUFFLE_VERSION)
    if "schedule" in game:
        _require_known("schedule format", game["schedule"]["format"], SCHEDULE_FORMAT)
    if "comparison" in game:
        _require_known("comparison method", game["comparison"]["method"], COMPARISON_METHOD)
    by_seat = game["seats"], game["versions"], game["owners"], game["hashes"], game["places"]
    if any(len(values) != game["players"] for values in by_seat):
        raise Malformed(f"({game['game']}) lacks a bot, version, owner, hash or place for each of its players")
    return game


def _require_known(what: str, version: int, known: int) -> None:
    if version != known:
        raise BadInput(f"the file uses {what} {version}, and this release knows only {known}; upgrade crazy8-arena")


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
    wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as Windows PowerShell writes
    return cleanup.enter_context(io.TextIOWrapper(file, "utf-16" if wide else "utf-8", errors="replace"))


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
    return archive.open(exports[0])
