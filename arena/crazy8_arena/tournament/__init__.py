"""Tournaments: from a config to a schedule, and from a schedule to stored matches."""
