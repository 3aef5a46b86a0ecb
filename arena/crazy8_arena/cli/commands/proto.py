"""`arena proto`."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).parents[2]


def proto() -> None:
    # A wheel holds the files inside the package; a checkout keeps them at its top.
    installed = _PACKAGE / "proto"
    print(installed if installed.is_dir() else _PACKAGE.parents[1] / "proto")
