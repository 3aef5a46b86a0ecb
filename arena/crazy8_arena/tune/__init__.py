"""Which values play best? A search of the ranges, from noisy scores. See docs/tuning.md."""
