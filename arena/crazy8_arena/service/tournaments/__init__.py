"""Tournaments on an arena: drafting, queueing and playing them."""
