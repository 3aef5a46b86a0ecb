"""The line protocol: JSON on a bot's stdin and stdout. docs/protocol.md describes it."""
