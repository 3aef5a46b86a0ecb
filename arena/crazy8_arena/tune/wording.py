"""What tuning found, in words: the same in the terminal and on the web."""

from __future__ import annotations

from crazy8_sdk.client.results import Tuning


def finding(result: Tuning) -> str:
    meanings = {
        "better": f"the tuned values are better than those of {result.bot}",
        "worse": f"the tuned values are worse than those of {result.bot}, so keep those",
        "equal": f"the tuned values are within {result.confirmation.margin:g} point of those of {result.bot}",
    }
    unproven = f"it would take more games to tell the tuned values from those of {result.bot}"
    return f"{result.verdict}: {meanings.get(result.verdict, unproven)}"
