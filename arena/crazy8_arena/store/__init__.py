"""The data folder: one SQLite database, and each bot version's files."""
