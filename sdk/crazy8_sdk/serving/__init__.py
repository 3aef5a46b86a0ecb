"""A bot as a gRPC server. The arena runs `python -m crazy8_sdk.serving FILE`."""
