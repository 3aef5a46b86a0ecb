"""A bot's frozen files, and how to start them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crazy8_sdk.params import Param


@dataclass(frozen=True)
class Package:
    """Exactly one of `entry`, `command` and `image` is set. `folder` is never written to."""

    folder: Path
    hash: str
    entry: str | None = None
    """A Python file, relative to `folder`."""
    command: tuple[str, ...] | None = None
    """Run with `folder` as the working directory."""
    image: str | None = None
    name: str | None = None
    """From `bot.toml`, if it gives one."""
    speaks_lines: bool = False
    """Whether it is told the game in JSON on its stdin, and not over gRPC."""
    build: tuple[str, ...] | None = None
    """Run once, in a copy of `folder`, which the bot is then started from."""
    params: Mapping[str, Param[Any]] = field(default_factory=dict, compare=False)
    """The `[params]` of `bot.toml`, which `hash` covers."""

    @property
    def values(self) -> dict[str, float]:
        return {name: param.default for name, param in self.params.items()}
