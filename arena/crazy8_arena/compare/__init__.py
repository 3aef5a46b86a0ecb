"""Is a new version better? A sequential test on mirrored deals, with the luck taken out. See docs/comparing.md."""
