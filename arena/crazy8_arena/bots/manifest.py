"""Working out how to start the bot in a folder."""

from __future__ import annotations

import hashlib
import re
import shlex
from pathlib import Path, PurePosixPath
from typing import Any

from crazy8_arena.bots.package import Package
from crazy8_arena.errors import BadInput
from crazy8_sdk.client.entry import entry_of, holds
from crazy8_sdk.client.errors import ArenaError
from crazy8_sdk.client.packing import MANIFEST, read_manifest
from crazy8_sdk.params import Param, ParamError, read_params
from crazy8_sdk.suggest import unknown

_WAYS = ("entry", "command", "image")
_KEYS = ("name", *_WAYS, "protocol", "build", "params")
_PROTOCOLS = ("grpc", "lines")
_LONGEST_COMMAND = 8000
_EXAMPLES = {"command": '["./bot", "--fast"]', "build": '["g++", "-o", "bot", "bot.cpp"]'}
_IMAGE = re.compile(r"[A-Za-z0-9][A-Za-z0-9._/:@-]{0,254}")


def files_in(folder: Path) -> list[Path]:
    return sorted((path for path in folder.rglob("*") if path.is_file()), key=Path.as_posix)


def content_hash(folder: Path) -> str:
    """SHA-256 over each file's path and hash, in the order of paths. Times and modes do not count."""
    digest = hashlib.sha256()
    for path in files_in(folder):
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").digest()
        digest.update(path.relative_to(folder).as_posix().encode() + b"\0" + content)
    return digest.hexdigest()


def read_package(folder: Path, known_hash: str | None = None) -> Package:
    manifest = read_manifest(folder)
    for key in manifest:
        if key not in _KEYS:
            raise BadInput(f"{MANIFEST}: {unknown('key', key, _KEYS)}")
    params = _params(manifest.get("params", {}))
    ways = [way for way in _WAYS if way in manifest]
    if len(ways) > 1:
        raise BadInput(f"{MANIFEST} has both {ways[0]} and {ways[1]}; keep one")
    if "build" in manifest and "image" in manifest:
        raise BadInput(f"{MANIFEST} has both build and image; an image is already built")
    name = manifest.get("name")
    if isinstance(name, bool) or not isinstance(name, str | int | None):
        raise BadInput(f"{MANIFEST}: name must be text, in quotes")
    speaks_lines = _speaks_lines(manifest.get("protocol", "grpc"), ways)
    return Package(
        folder=folder,
        hash=known_hash or content_hash(folder),
        entry=_entry(folder, manifest.get("entry")) if ways in ([], ["entry"]) else None,
        command=_command(folder, "command", manifest["command"]) if "command" in manifest else None,
        image=_image(manifest["image"]) if "image" in manifest else None,
        name=None if name is None else str(name),
        speaks_lines=speaks_lines,
        build=_command(folder, "build", manifest["build"]) if "build" in manifest else None,
        params=params,
    )


def _params(table: object) -> dict[str, Param[Any]]:
    for key, value in table.items() if isinstance(table, dict) else ():
        if key.lower() in _KEYS and isinstance(value, str | list):
            raise BadInput(f"{MANIFEST}: {key} comes after [params], which makes it a parameter; put [params] last")
    try:
        return read_params(table)
    except ParamError as problem:
        raise BadInput(f"{MANIFEST}: [params]: {problem}") from None


def _speaks_lines(protocol: object, ways: list[str]) -> bool:
    named = str(protocol).strip().lower()[:100]
    if named not in _PROTOCOLS:
        raise BadInput(f"{MANIFEST}: {unknown('protocol', named, _PROTOCOLS)}")
    if named == "lines" and ways in ([], ["entry"]):
        raise BadInput(f'{MANIFEST}: protocol = "lines" needs a command, like command = ["node", "bot.js"]')
    return named == "lines"


def _entry(folder: Path, entry: object) -> str:
    try:
        return entry_of(folder, entry)
    except ArenaError as problem:
        raise BadInput(str(problem)) from None


def _command(folder: Path, key: str, command: object) -> tuple[str, ...]:
    if len(str(command)) > _LONGEST_COMMAND:  # before splitting, which costs the square of a word's length
        raise BadInput(f"{MANIFEST}: the {key} is longer than the limit of {_LONGEST_COMMAND:,} characters")
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise BadInput(f"{MANIFEST}: cannot read the {key}: {error}") from None
    if not isinstance(words, list) or not words or not all(isinstance(word, str | int | float) for word in words):
        raise BadInput(f"{MANIFEST}: {key} must be a list of words, like {_EXAMPLES[key]}")
    program, *arguments = (str(word) for word in words)
    if not program or any("\0" in word for word in (program, *arguments)):
        raise BadInput(f"{MANIFEST}: the {key} is empty, or holds a NUL character")
    return with_own_program(folder, (program, *arguments))


def with_own_program(folder: Path, command: tuple[str, ...]) -> tuple[str, ...]:
    """A file of the bot's comes before a program on the PATH."""
    program, *arguments = command
    if holds(folder, program.replace("\\", "/")):
        program = "./" + str(PurePosixPath(program.replace("\\", "/")))
    return (program, *arguments)


def _image(image: object) -> str:
    if not isinstance(image, str) or not _IMAGE.fullmatch(image.strip()):
        raise BadInput(f"{MANIFEST}: {str(image)[:100]!r} is not the name of an image")
    return image.strip()
