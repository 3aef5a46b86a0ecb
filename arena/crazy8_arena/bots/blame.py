"""The line of a bot's own source that an error points to."""

from __future__ import annotations

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

# As Python writes a place, and as compilers, Node and Java do.
_FRAME = re.compile(r'^ *File "(.{1,300})", line ([0-9]{1,7})', re.MULTILINE)
_PLACE = re.compile(r"([\w.+-]{1,100}\.[a-z]{1,4}):([0-9]{1,7})\b")
_MOST_PLACES = 50
_MOST_BYTES = 1 << 20
_AROUND = 3
_LONGEST_LINE = 300


@dataclass(frozen=True)
class Blame:
    file: str
    line: int
    lines: dict[int, str]
    """That line and those around it, by number."""


def blame(error: str, packed: Path) -> Blame | None:
    """The innermost place in the bot's own files. `packed` is its zip, which has passed `archive.unpack`."""
    places = _FRAME.findall(error)[::-1] or _PLACE.findall(error)
    with zipfile.ZipFile(packed) as archive:
        members = sorted(archive.infolist(), key=lambda member: len(member.filename))
        paths = {"/" + member.filename.replace("\\", "/"): member for member in members}
        for file, number in places[:_MOST_PLACES]:
            # By its end, since the zip may have a wrapping folder.
            end = "/" + file.replace("\\", "/")
            if member := next((paths[path] for path in paths if path.endswith(end)), None):
                with archive.open(member) as source:
                    lines = source.read(_MOST_BYTES).splitlines()
                if 0 < (line := int(number)) <= len(lines):
                    shown = range(max(1, line - _AROUND), min(len(lines), line + _AROUND) + 1)
                    texts = {at: lines[at - 1].decode("utf-8-sig", "replace")[:_LONGEST_LINE] for at in shown}
                    return Blame(file, line, texts)
    return None
