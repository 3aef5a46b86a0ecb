"""Where heats are played: a pool of worker processes, and keeping it busy."""
