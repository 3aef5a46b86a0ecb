"""Scripts as a Windows editor saves them, which neither the kernel nor a shell can read.

Runners mend them in what the bot sees. The stored files, and so the bot's hash, stay as they were sent.
"""

from __future__ import annotations

from codecs import BOM_UTF8
from pathlib import Path

from crazy8_arena.bots.package import Package

_MOST, _LARGEST = 64, 1 << 20


def mended_scripts(package: Package) -> dict[Path, bytes]:
    """By path within the bot. Those nearest the top come first, since a start script is seldom deep."""
    mended: dict[Path, bytes] = {}
    files = [path for path in package.folder.rglob("*") if path.is_file()] if package.command else []
    for path in sorted(files, key=lambda path: (len(path.parts), path)):
        if len(mended) < _MOST and not path.is_symlink() and _needs_mending(path):
            mended[path.relative_to(package.folder)] = path.read_bytes().removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
    return mended


def _needs_mending(path: Path) -> bool:
    with path.open("rb") as file:
        first = file.readline(4096)
    is_script = first.removeprefix(BOM_UTF8).startswith(b"#!") or path.suffix in (".sh", ".bash")
    return is_script and (first.startswith(BOM_UTF8) or first.endswith(b"\r\n")) and path.stat().st_size <= _LARGEST
