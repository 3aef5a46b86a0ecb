"""A report: one tournament's pages as files."""
