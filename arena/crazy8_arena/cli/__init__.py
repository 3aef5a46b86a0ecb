"""The `arena` command. It is only a client, and imports an arena's heavier parts only when a command needs them."""
