"""Three ways to start a bot, behind the interface in `base`."""
