import sys

from crazy8_sdk.serving.server import serve_file

if len(sys.argv) != 2:
    sys.exit("usage: python -m crazy8_sdk.serving FILE")
serve_file(sys.argv[1])
