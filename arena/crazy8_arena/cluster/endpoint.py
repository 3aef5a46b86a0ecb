"""A scheduler's address, and the TLS that goes with it. Whoever reaches a Dask port can run any code there."""

from __future__ import annotations

import asyncio
import os
import ssl
from dataclasses import dataclass
from pathlib import Path

from distributed import Security

from crazy8_arena.cluster import certificates
from crazy8_arena.errors import BadInput
from crazy8_sdk.client.channel import is_loopback, split_address

_ROLES = ("client", "scheduler", "worker")


@dataclass(frozen=True)
class Endpoint:
    scheme: str
    host: str
    port: int
    security: Security

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}:{self.port}"


def endpoint(address: str, role: str, default_port: int = 8786) -> Endpoint:
    """Read `[tls://|tcp://]HOST[:PORT]` for one of Dask's roles. Nothing is dialled, and no name looked up."""
    scheme, _, place = address.strip().rstrip("/").rpartition("://")
    scheme = scheme.lower()
    if scheme not in ("", "tcp", "tls"):
        raise BadInput(f"{address!r} is not a scheduler's address; write it as tls://HOST:PORT")
    host, port = split_address(place, default_port)
    security = None if scheme == "tcp" else _certified(role)
    if security:
        return Endpoint("tls", host, port, security)
    how = f"make certificates with `arena cluster certificates DIR` and set {certificates.VARIABLE}=DIR"
    if scheme == "tls":
        raise BadInput(f"{address} needs certificates; {how}")
    if not is_loopback(host):
        raise BadInput(
            f"a cluster at {host} needs TLS, or anyone on the network could run code on it; "
            f"{how}, then use tls://{host}:{port}"
        )
    return Endpoint("tcp", host, port, Security(require_encryption=False))


def why_unreachable(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not accepted ({error.verify_message}); give both the same certificates"
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ssl.SSLError | ConnectionResetError):
        return error.strerror
    if isinstance(error, TimeoutError | asyncio.CancelledError):
        return "it does not answer"
    return "it hung up; check that it is a Dask scheduler, and that both use the same certificates or none"


def _certified(role: str) -> Security | None:
    """From our own variable, or else from Dask's configuration."""
    if named := os.environ.get(certificates.VARIABLE):
        folder = Path(named).expanduser().absolute()
        certificates.check(folder)
        files = {f"tls_{each}_cert": str(folder / certificates.CERTIFICATE) for each in _ROLES}
        files |= {f"tls_{each}_key": str(folder / certificates.KEY) for each in _ROLES}
        return Security(require_encryption=True, tls_ca_file=str(folder / certificates.AUTHORITY), **files)
    security = Security(require_encryption=True)
    try:
        return security if security.get_connection_args(role)["ssl_context"] else None
    except OSError as error:
        raise BadInput(f"cannot use the certificates named in Dask's configuration: {error}") from None
