"""A loopback port in place of a Unix socket, for Windows.

Every user of a machine can reach such a port, so its callers must show a secret. A file, in the private folder where
the socket would have been, holds the address: `loopback:PORT:SECRET`.
"""

from __future__ import annotations

import os

HOST = "127.0.0.1"
SECRET_VARIABLE = "CRAZY8_BOT_SECRET"
FILE_VARIABLE = "CRAZY8_BOT_PORT_FILE"
"""Where a Python bot that was told to take any port publishes the one that it took."""
_SCHEME = "loopback:"


def address_of(port: int, secret: str) -> str:
    return f"{_SCHEME}{port}:{secret}"


def publish(path: str | os.PathLike[str], port: int, secret: str) -> None:
    """The file appears whole."""
    with open(partial := f"{os.fspath(path)}.partial", "w", encoding="ascii") as file:
        file.write(address_of(port, secret))
    os.replace(partial, path)


def published(path: str | os.PathLike[str]) -> str | None:
    """The address in the file; `None` if there is no such file, or it is a real socket."""
    try:
        with open(path, encoding="ascii") as file:
            text = file.read()
    except (OSError, UnicodeError):
        return None
    return text if text.startswith(_SCHEME) else None


def split(address: str) -> tuple[str, str | None]:
    """The gRPC target and the secret. Any other kind of address is its own target."""
    if not address.startswith(_SCHEME):
        return address, None
    port, _, secret = address.removeprefix(_SCHEME).partition(":")
    return f"{HOST}:{port}", secret


def shows(header: str | bytes | None, secret: str) -> bool:
    """Whether a call's authorization header holds the secret."""
    import hmac  # only here, as every sandboxed bot pays for this module's imports

    return isinstance(header, str) and hmac.compare_digest(header.encode(), f"Bearer {secret}".encode())
