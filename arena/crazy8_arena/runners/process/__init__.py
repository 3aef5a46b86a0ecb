"""The `process` runner."""
