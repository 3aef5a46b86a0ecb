"""Talking to an arena. Import `Client` from `crazy8_sdk`, and the types of its results from `.results`."""
