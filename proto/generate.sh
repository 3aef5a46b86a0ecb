#!/usr/bin/env bash
# Writes the Python code for the .proto files into sdk/, or into the folder given.
# The generator is old on purpose: generated code refuses any runtime older than itself.
set -euo pipefail
out=$(realpath "${1:-$(dirname "$0")/../sdk}")
cd "$(dirname "$0")"
uvx --quiet --python '>=3.11,<3.13' --from grpcio-tools==1.62.3 --with mypy-protobuf==3.6.0 --with 'setuptools<80' \
    python -W ignore -m grpc_tools.protoc -I . --python_out="$out" --grpc_python_out="$out" --mypy_out="quiet:$out" \
    crazy8_sdk/v1/*.proto
