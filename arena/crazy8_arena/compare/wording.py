"""A verdict in words, the same in the terminal and on the web."""

from __future__ import annotations

from crazy8_sdk.client.results import Comparison


def conclusion(result: Comparison) -> str:
    margin = f"{result.margin:g} point{'' if result.margin == 1 else 's'}"
    meanings = {
        "better": f"{result.new} is better than {result.old}",
        "worse": f"{result.new} is worse than {result.old}",
        "equal": f"{result.new} and {result.old} differ by less than {margin}",
    }
    return f"{result.verdict}: {meanings.get(result.verdict, 'it would take more deals to tell')}"
