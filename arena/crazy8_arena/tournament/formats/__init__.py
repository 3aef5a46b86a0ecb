"""Tournament formats: one file for each, behind the interface in `base`, and listed in `registry`."""
