"""What the organiser says about the site: its public address, its proxy and its welcome."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from crazy8_arena.errors import BadInput
from crazy8_sdk.client.channel import split_address
from crazy8_sdk.client.files import read_bytes

_URL = re.compile(
    r"(?P<origin>https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:(?P<port>\d{1,5}))?)(?P<path>(/[\w~-][\w.~-]*)*)/?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class SiteSettings:
    url: str = ""
    """The address that people use, without a final slash."""
    welcome: Path | None = None
    command_address: str = ""
    """What entrants give as `--server`."""
    proxies: tuple[str, ...] = ()
    """Besides the loopback: those who are believed when they say whom a request is from."""

    @property
    def root(self) -> str:
        return urlsplit(self.url).path

    @property
    def origin(self) -> str:
        return self.url.removesuffix(self.root)

    def with_command_port(self, host: str, port: int) -> SiteSettings:
        """Unless the organiser says otherwise, the command uses the site's host. `host` is where the site listens."""
        public = urlsplit(self.url).hostname or host.strip("[]")
        if self.command_address or public in ("0.0.0.0", "::"):
            return self
        return replace(self, command_address=f"[{public}]:{port}" if ":" in public else f"{public}:{port}")


def read_settings(url: str | None, welcome: Path | None, address: str | None, proxies: Sequence[str]) -> SiteSettings:
    """From `arena serve`'s options, so that a mistake in one shows before the arena starts."""
    if welcome:
        read_bytes(welcome)
    try:
        networks = tuple(str(ipaddress.ip_network(proxy, strict=False)) for proxy in proxies)
    except ValueError as error:
        raise BadInput(f"--web-proxy: {error}") from None
    command_address = "{}:{}".format(*split_address(address)) if address else ""
    return SiteSettings(_read_url(url) if url else "", welcome, command_address, networks)


def _read_url(text: str) -> str:
    """As a browser would write it."""
    found = _URL.fullmatch(text.strip())
    if not found or int(found["port"] or 0) > 65535:
        raise BadInput(
            f"write --web-url like https://example.org/course, with only letters, digits and -._~ in its path, "
            f"not {text[:200]!r}"
        )
    origin = found["origin"].lower()
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80") + found["path"]
