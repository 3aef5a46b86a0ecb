"""A bot as files: its manifest, its archive, and the samples."""
