"""Bots as the arena handles them: packages, the runners that start them, and the connection."""
