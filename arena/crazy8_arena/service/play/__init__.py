"""People playing against bots on the web site."""
