"""What runs in the terminal itself: a person's game, and a bot in the debugger."""
