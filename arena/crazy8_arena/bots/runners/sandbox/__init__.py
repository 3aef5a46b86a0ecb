"""The `sandbox` runner: bubblewrap."""
