"""Playing one match: the referee, each seat's bot, the clock and the fault policy."""
