"""The web site, and the same pages as a static report."""
