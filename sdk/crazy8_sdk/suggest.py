"""One wording for every name that is not known."""

from __future__ import annotations

from collections.abc import Iterable

_MOST_LISTED = 24


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no known `what`, with the nearest match or else the choices."""
    import difflib  # only needed on the way to an error

    choices = {choice.lower(): choice for choice in known}
    message = f"unknown {what} {str(name)[:80]!r}"
    nearest = difflib.get_close_matches(str(name)[:80].lower(), choices, n=1)
    if nearest:
        return f"{message}; did you mean {choices[nearest[0]]!r}?"
    if 0 < len(choices) <= _MOST_LISTED:
        return f"{message}; choose from {', '.join(choices.values())}"
    return message
