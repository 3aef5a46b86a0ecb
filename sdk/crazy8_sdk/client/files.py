"""Reading text and TOML as people save them."""

from __future__ import annotations

import codecs
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crazy8_sdk.client.errors import ArenaError

MAX_TEXT_BYTES = 1 << 20
_STRING_OR_HARD_SPACE = r"""("[^"\n]*"|'[^'\n]*')|[\u00a0\u202f]"""


def decode(data: bytes) -> str:
    """UTF-8 or UTF-16 with any line ending; failing those, the Windows code page."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return re.sub(r"\r\n?", "\n", text)


def read_text(path: Path, label: str | None = None) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise ArenaError(f"cannot read {label or path}: {error.strerror}") from None
    if len(data) > MAX_TEXT_BYTES:
        raise ArenaError(f"{label or path} is larger than the limit of {MAX_TEXT_BYTES >> 20} MB")
    return decode(data)


def read_toml(path: Path, label: str | None = None) -> dict[str, Any]:
    """The file's table, with its top-level keys in lower case."""
    # Text pasted from a web page brings no-break spaces, which TOML does not count as spaces.
    text = re.sub(_STRING_OR_HARD_SPACE, lambda found: found[1] or " ", read_text(path, label))
    try:
        return lower_keys(tomllib.loads(text))
    except RecursionError:
        raise ArenaError(f"{label or path} is nested too deeply") from None
    except ValueError as error:
        raise ArenaError(f"{label or path} is not valid TOML: {error}{_hint(text, str(error))}") from None


def lower_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """`Move-MS` becomes `move_ms`."""
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        name = str(key).strip().lower().replace("-", "_")
        if name in lowered:
            raise ArenaError(f"the key {name} is given twice")
        lowered[name] = value
    return lowered


def _hint(text: str, error: str) -> str:
    found = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(found[1]) - 1] if found else ""
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return '; use straight quotes (") instead of curly ones'
    if "\\" in line:
        return "; write paths with / or put them in single quotes"
    if "Invalid value" in error:
        return "; text needs quotes around it, and true and false are lower case"
    return ""
