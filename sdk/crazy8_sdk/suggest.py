"""One wording for every name that is not known."""

from __future__ import annotations

from collections.abc import Iterable

_MOST_LISTED = 24
_MOST_COMPARED = 50


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no known `what`, with the nearest match or else the choices."""
    import difflib  # only needed on the way to an error

    choices = {choice.lower(): choice for choice in known}
    message = f"unknown {what} {str(name)[:80]!r}"
    wanted = str(name)[:80].lower()
    # A full comparison can cost the cube of the length, and both the name and the choices may be a stranger's.
    likely = sorted(choices, key=lambda choice: -difflib.SequenceMatcher(None, choice, wanted).quick_ratio())
    nearest = difflib.get_close_matches(wanted, likely[:_MOST_COMPARED], n=1)
    if nearest:
        return f"{message}; did you mean {choices[nearest[0]]!r}?"
    if 0 < len(choices) <= _MOST_LISTED:
        return f"{message}; choose from {', '.join(choices.values())}"
    return message
