"""Bots' files for the commands that run them on this machine, outside any tournament."""

from __future__ import annotations

import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import typer

from crazy8_arena.bots import archive
from crazy8_arena.bots.build import BUILDS
from crazy8_arena.bots.manifest import read_package
from crazy8_arena.bots.package import Package
from crazy8_arena.bots.samples import samples
from crazy8_arena.cli.session import connect
from crazy8_arena.errors import BadInput, NotAllowed
from crazy8_arena.names import as_listed, key, split_version
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.runners.building import built
from crazy8_sdk.client.packing import MANIFEST, LocalBot, locate


@dataclass(frozen=True)
class Fetched:
    name: str
    package: Package
    """A copy, packed as it would be for a tournament, and so with the same hash."""
    source: Path
    """The folder of the files that the author edits, if there is one; else that of the copy."""


def fetch(context: typer.Context, ref: str, scratch: Path) -> Fetched:
    """Only a stored version needs the arena."""
    place = Path(tempfile.mkdtemp(dir=scratch))
    located = locate(ref, Path.cwd()) or (key(ref) in samples() and (samples()[key(ref)], key(ref)))
    if not located:
        name = _download(context, ref, place / "bot.zip")
        package = _unpack(ref, place, stored=True)
        return Fetched(name, package, package.folder)
    first, *pieces = LocalBot(ref, *located).pieces()
    (place / "bot.zip").write_bytes(b"".join(piece.data for piece in pieces))
    package, path = _unpack(ref, place), located[0].absolute()
    source = path if path.is_dir() else path.parent
    in_place = (path.is_dir() or path.suffix.lower() == ".py" or path.name == MANIFEST) and (
        source / (package.entry or "")
    ).exists()
    return Fetched(first.name or package.name or first.default_name, package, source if in_place else package.folder)


def fetch_to_import(context: typer.Context, ref: str, scratch: Path) -> Fetched:
    """A Python bot that has a build step is built, and its `source` is then a copy of the result."""
    bot = fetch(context, ref, scratch)
    if not (bot.package.build and bot.package.entry):
        return bot
    made = built(bot.package, RunnerSpec(builds=builds_folder(context))).folder
    return replace(bot, source=Path(shutil.copytree(made, scratch / "built")))


def builds_folder(context: typer.Context) -> str:
    return str(context.find_root().obj.data.absolute() / BUILDS)


def _unpack(ref: str, place: Path, stored: bool = False) -> Package:
    try:
        archive.unpack(place / "bot.zip", place / "bot", stored=stored)
        return read_package(place / "bot")
    except BadInput as problem:
        raise BadInput(f"{ref}: {problem}") from None


def _download(context: typer.Context, ref: str, target: Path) -> str:
    """Returns its name. An admin may download anyone's bot, but must not run it unawares with their own rights."""
    with connect(context) as session:
        client = session.client
        about = client.info(languages=False)
        name = split_version(as_listed(ref, about.given_names))[0]
        owners = {bot.owner for bot in client.bots(all_versions=True) if key(bot.bot) == key(name) and bot.version}
        strangers = owners - {about.user, about.team}
        if strangers and (about.admin or strangers == owners):  # a team's bot may once have been a member's
            raise NotAllowed(
                f"{ref} belongs to {min(strangers)}, and this command runs a bot on your machine with your rights; "
                "give a file, a sample or a bot of your own"
            )
        client.download(ref, target)
    return name
