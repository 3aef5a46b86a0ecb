"""The time that a bot used, in a sentence."""

from __future__ import annotations

from crazy8_arena.text import counted, milliseconds
from crazy8_sdk.client.results import TimeUsed


def time_sentence(used: TimeUsed) -> str:
    return (
        f"Time for {counted(used.choices, 'choice')}: mean {milliseconds(used.mean_ms)} of {used.move_ms:,} allowed, "
        f"99th percentile {milliseconds(used.p99_ms)}, longest {milliseconds(used.longest_ms)}. "
        f"Lowest reserve: {used.lowest_reserve_ms:,.0f} of {used.reserve_ms:,} ms."
    )
