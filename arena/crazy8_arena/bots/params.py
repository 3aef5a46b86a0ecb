"""A bot's parameters as the arena knows them, and writing values into its bot.toml."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any, NamedTuple

from crazy8_arena.bots.package import Package
from crazy8_sdk.client.files import decode, read_bytes, toml_text
from crazy8_sdk.client.packing import MANIFEST, manifest_in, read_manifest
from crazy8_sdk.params import Param, ParamError, check_names, read_params
from crazy8_sdk.v1 import bot_pb2


class Parameters(NamedTuple):
    params: dict[str, Param[Any]]
    """Each has as its default the value that the bot plays with."""
    ranged: set[str]
    """Those whose range is in bot.toml."""


def parameters(package: Package, greeting: bot_pb2.Greeting) -> Parameters:
    """What its code declares, and what bot.toml adds or narrows. Raises `ParamError`."""
    params: dict[str, Param[Any]] = {}
    declared = {each.name: each for each in greeting.params}
    check_names(declared | dict(package.params))
    for name, each in declared.items():
        ends = [getattr(each, end) if each.HasField(end) else None for end in ("low", "high")]
        try:
            own: Param[Any] = Param(each.value, *ends)
            own = _whole(own) if each.whole else own
            if written := package.params.get(name):
                low = own.low if written.low is None else own.checked("low in bot.toml", written.low)
                high = own.high if written.high is None else own.checked("high in bot.toml", written.high)
                own = Param(own.checked("the value", written.default), low, high)
        except ParamError as problem:
            raise ParamError(f"{name}: {problem}") from None
        params[name] = own
    params |= {name: written for name, written in package.params.items() if name not in params}
    return Parameters(params, {name for name, it in package.params.items() if (it.low, it.high) != (None, None)})


def _whole(param: Param[Any]) -> Param[Any]:
    low, high = (None if end is None else int(end) for end in (param.low, param.high))
    return Param(int(param.default), low, high)


def write_values(folder: Path, values: Mapping[str, float]) -> Path:
    """Into its bot.toml, which is made if need be. Ranges, comments and line ends stay. Returns the file.

    Raises `ArenaError` or `ParamError` if it is not valid now.
    """
    import tomlkit  # few commands need it

    read_params(read_manifest(folder).get("params", {}))
    existing = manifest_in(folder)
    text = toml_text(existing, MANIFEST) if existing else ""
    document = tomlkit.parse(text if text.endswith("\n") or not text else f"{text}\n")
    table = document.setdefault(_spelling(document, "params"), tomlkit.table())
    for name, value in values.items():
        if isinstance(table.get(name), MutableMapping):
            table[name][_spelling(table[name], "value")] = value
        else:
            table[name] = value
    before = read_bytes(existing, MANIFEST) if existing else b""
    read, file = decode(before), existing or folder / MANIFEST
    written = tomlkit.dumps(document).replace("\n", "\r\n" if b"\r" in before else "\n")
    # Whatever its code page really is, this gives the same bytes back.
    _replace(file.resolve(), written.encode("utf-8" if read.is_unicode else read.encoding, "backslashreplace"))
    return file


def _replace(file: Path, content: bytes) -> None:
    """A write that fails leaves the old file."""
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".partial-") as folder:
        partial = Path(folder, file.name)
        partial.write_bytes(content)
        if file.exists():
            file.open("r+b").close()  # a read-only file is refused
            shutil.copymode(file, partial)
        partial.replace(file)


def _spelling(table: Mapping[str, Any], key: str) -> str:
    return next((written for written in table if written.strip().lower() == key), key)
