"""Users: who is asking, what they may see, and how much they may use."""
