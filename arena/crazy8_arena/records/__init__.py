"""A game as it is exported: its schema, writing and reading it, and playing it again."""
