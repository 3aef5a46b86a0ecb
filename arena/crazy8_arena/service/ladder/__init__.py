"""The ladder: an endless series of short tournaments among the submitted bots."""
