"""Reading what was played: ratings, games, logs and summaries."""
