"""Unpacking a stranger's zip, as people really make them, and packing a bot again."""

from __future__ import annotations

import errno
import io
import os
import posixpath
import shutil
import stat
import struct
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from crazy8_arena.bots import file_names
from crazy8_arena.bots.manifest import files_in
from crazy8_arena.errors import BadInput, OverLimit
from crazy8_arena.names import normalised
from crazy8_sdk.client.packing import (
    BOUNDED_COMPRESSIONS,
    MAX_FILES,
    MAX_UNPACKED_MB,
    is_clutter,
    is_product,
    read_manifest,
)

# Clutter does not count against MAX_FILES, but reading the index of a zip costs memory for every entry.
_MAX_INDEX_BYTES = 8 << 20
_MAX_DEPTH = 32
_MAX_FOLDERS = 10_000
_MAX_LINK_BYTES = 4096
_MAX_OFFSET = 1 << 32
_UTF8_NAMES = 0x800
_DOS_FOLDER = 0x10
_Members = dict[PurePosixPath, zipfile.ZipInfo]


def unpack(source: Path, folder: Path, *, stored: bool = False) -> None:
    """Fill the new `folder` with plain files. Every one is executable, since zips often lose that bit.

    A bot that an arena has already `stored` is refused only for names that this system cannot hold.
    """
    try:
        with _SmallReads(io.FileIO(source)) as file, zipfile.ZipFile(file) as archive:
            members = _unwrapped(_without_links(archive, _members(archive)))
            _check_size(members)
            if not stored:
                file_names.check_no_drive(members)
            file_names.check_storable(members)
            for path, member in members.items():
                _extract(archive, member, folder / path)
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise BadInput("the zip uses one name for both a file and a folder") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, struct.error) as error:
        raise BadInput(f"the upload is not a readable zip: {error}") from None
    except OSError as error:
        if error.errno != errno.EINVAL:  # else a damaged index has made `zipfile` seek outside the file
            raise
        raise BadInput("the upload is not a readable zip: its index is damaged") from None
    for made, _, _ in os.walk(folder):
        os.chmod(made, 0o755)
    if not stored and "build" in read_manifest(folder):
        _drop_products(folder)


def pack(folder: Path, target: IO[bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in files_in(folder):
            archive.write(path, path.relative_to(folder))


def _drop_products(folder: Path) -> None:
    """As packing a folder does, so that the same source is the same version however it was sent."""
    for path in sorted(folder.rglob("*"), reverse=True):
        if is_product(path, folder) or (path.is_dir() and not any(path.iterdir())):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


class _SmallReads(io.BufferedReader):
    """`zipfile` takes the whole index in one read, so this bounds it wherever the zip says that it lies."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _MAX_INDEX_BYTES:
            raise OverLimit(f"the zip holds far more than the limit of {MAX_FILES} files")
        return super().read(size)


def _name(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & _UTF8_NAMES:
        try:  # macOS and many other tools write UTF-8 without saying so
            name = name.encode("cp437").decode()
        except UnicodeError:
            name = member.filename
    path = PurePosixPath(normalised("NFC", name).replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or (path.parts and path.parts[0].endswith(":")):
        raise BadInput(f"the zip holds a path that leaves it: {name[:200]!r}")
    encoded = str(path).encode()
    too_long = len(encoded) > 1000 or max(map(len, encoded.split(b"/"))) > 255
    if too_long or len(path.parts) > _MAX_DEPTH:
        raise BadInput(f"the zip holds a path that is too long: {name[:200]!r}")
    return path


def _is_folder(member: zipfile.ZipInfo) -> bool:
    marked = member.external_attr & _DOS_FOLDER or stat.S_ISDIR(member.external_attr >> 16)
    return member.filename.endswith(("/", "\\")) or bool(marked and not member.file_size)


def _members(archive: zipfile.ZipFile) -> _Members:
    named = {_name(member): member for member in archive.infolist() if not _is_folder(member)}
    # On tuples of parts, since making each path's parents would take seconds in a full index.
    paths = [path.parts for path in named]
    environments = {parts[:-1] for parts in paths if parts[-1:] == ("pyvenv.cfg",)}
    environments |= {parts[:-2] for parts in paths if parts[-2:-1] == ("conda-meta",)}
    depths = {len(parts) for parts in environments if parts}
    clutter = set(filter(is_clutter, set().union(*paths)))
    members = {
        path: member
        for parts, (path, member) in zip(paths, named.items(), strict=True)
        if parts and clutter.isdisjoint(parts) and environments.isdisjoint(parts[:depth] for depth in depths)
    }
    if not members:
        raise BadInput("the upload holds no files")
    for member in members.values():
        if not 0 <= member.header_offset < _MAX_OFFSET:
            raise zipfile.BadZipFile("its index is damaged")
        if member.flag_bits & 1:
            raise BadInput("the zip is encrypted; make it without a password")
        if member.compress_type not in BOUNDED_COMPRESSIONS:
            raise BadInput("the zip uses an unusual compression; make it with the ordinary one, Deflate")
    _check_size(members)
    return members


def _check_size(members: _Members) -> None:
    if len(members) > MAX_FILES:
        raise OverLimit(f"the upload holds {len(members)} files; the limit is {MAX_FILES}")
    folders = len({folder for path in members for folder in path.parents}) - 1
    if folders > _MAX_FOLDERS:
        raise OverLimit(f"the upload holds {folders:,} folders; the limit is {_MAX_FOLDERS:,}")
    # Entries can share one long stream that inflates to nothing, so what must be read counts too.
    size = max(sum(m.file_size for m in members.values()), sum(m.compress_size for m in members.values()))
    if size > MAX_UNPACKED_MB << 20:
        raise OverLimit(f"the upload unpacks to {size / (1 << 20):.1f} MB; the limit is {MAX_UNPACKED_MB} MB")


def _without_links(archive: zipfile.ZipFile, members: _Members) -> _Members:
    """A link to a file of the archive becomes a copy of it."""

    def follow(path: PurePosixPath) -> zipfile.ZipInfo:
        at = path
        for _ in range(8):
            member = members.get(at)
            if member is None:
                break
            if not stat.S_ISLNK(member.external_attr >> 16):
                return member
            if member.compress_size > _MAX_LINK_BYTES:
                break
            with archive.open(member) as link:
                at = PurePosixPath(posixpath.normpath(at.parent / link.read(1000).decode(errors="replace")))
        raise BadInput(f"{path} is a link that leaves the zip, or leads to no file in it")

    return {path: follow(path) for path in members}


def _unwrapped(members: _Members) -> _Members:
    """Drop folders that hold everything."""
    while len({path.parts[0] for path in members}) == 1 and all(len(path.parts) > 1 for path in members):
        members = {PurePosixPath(*path.parts[1:]): member for path, member in members.items()}
    return members


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # `zipfile` stops at the size that the index declares, and that has been checked.
    with archive.open(member) as packed, target.open("xb") as file:
        while data := packed.read(1 << 20):
            file.write(data)
    target.chmod(0o755)
