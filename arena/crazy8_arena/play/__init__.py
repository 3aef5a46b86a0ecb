"""Playing one match: the referee loop, the clock and the fault policy."""
