"""The arena's own protocol, which the Python SDK speaks: proto/crazy8_sdk/v1/bot.proto."""
