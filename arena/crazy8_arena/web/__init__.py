"""The web site, and the same pages as a static report. Pages read a `Source` and point through `Links`."""
