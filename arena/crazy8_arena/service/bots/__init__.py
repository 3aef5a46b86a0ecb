"""Bots on an arena: naming, uploading, trying and submitting them."""
