"""Checking an export with nothing but the file: docs/fairness.md says what that proves."""
