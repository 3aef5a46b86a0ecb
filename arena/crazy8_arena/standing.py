"""The order in which people see a rating table."""

from __future__ import annotations

from collections.abc import Sequence

from crazy8_sdk.client.results import Rating


def as_they_stand(ratings: Sequence[Rating]) -> list[Rating]:
    """A new version stands where its predecessor does, until it is rated. Bots without games come last."""
    rows = sorted((row for row in ratings if not row.previous_rank), key=lambda row: not row.games)
    for row in sorted((row for row in ratings if row.previous_rank), key=lambda row: row.previous_rank or 0):
        rows.insert((row.previous_rank or 0) - 1, row)
    return rows
