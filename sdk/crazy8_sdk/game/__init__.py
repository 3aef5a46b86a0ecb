"""The card game itself: pure, with no I/O. The arena referees with this code and bots simulate with it."""
