"""Zips with exactly the entries that a test wants."""

import stat
import zipfile
from typing import NamedTuple


class Link(NamedTuple):
    target: str


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    """No entry has a run bit."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry, linked = zipfile.ZipInfo(name), isinstance(content, Link)
            entry.external_attr = (stat.S_IFLNK | 0o777 if linked else 0o600) << 16
            archive.writestr(entry, content.target if linked else content, method, compresslevel=1)
    return path


def zip_contents(source):
    with zipfile.ZipFile(source) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
