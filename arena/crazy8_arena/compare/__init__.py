"""Is a new version better? A sequential test on mirrored deals, with the luck taken out. See docs/comparing.md."""

METHOD = 1
"""Raise it with any change here that could move the stage at which a comparison stops."""

NEW, OLD = 0, 1
"""The first two entrants of a comparison."""
