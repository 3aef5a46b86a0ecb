"""The global options, which say what arena is meant."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Target:
    data: Path
    server: str | None = None
    ca: Path | None = None
    plaintext: bool = False
