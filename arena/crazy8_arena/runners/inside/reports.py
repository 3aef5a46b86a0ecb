"""What the first process of a sandbox or container reports, in place of an exit status, when a bot broke a limit."""

OUT_OF_MEMORY = b"memory"
DEFIED = b"defied"
"""It ran while it was paused."""
