"""The formats that this release knows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from crazy8_arena.tournament.formats.base import Format
from crazy8_arena.tournament.formats.comparison import Comparison
from crazy8_arena.tournament.formats.knockout import Knockout
from crazy8_arena.tournament.formats.round_robin import RoundRobin
from crazy8_arena.tournament.formats.tuning import Tuning

FORMATS: list[type[Format]] = [RoundRobin, Comparison, Knockout, Tuning]
"""The first is played unless a request names another."""


def implied_name(written: Mapping[str, Any]) -> str:
    """Of a plan or an exported game whose schedule names no format, as none did in schedule format 1."""
    return Comparison.NAME if written.get(Comparison.NAME) else RoundRobin.NAME
