"""Why a bot loses, from stored games alone. docs/review.md explains the method."""
