"""A bot as a gRPC server.

The arena's runners call `server.serve_file` in the bot's process. `python -m crazy8_sdk.serving FILE` does the same
for a `command` in a bot.toml, or for an image.
"""
