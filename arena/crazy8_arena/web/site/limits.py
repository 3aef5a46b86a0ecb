"""How often people may try to get in, and how much they may send at once.

A class shares one address, so an address's failures never bar a good token or link from it. Nothing is lost by that:
neither can be guessed.
"""

from __future__ import annotations

import contextlib
import ipaddress
import math
import threading
import time
from collections import Counter
from collections.abc import Iterator

from starlette.exceptions import HTTPException

from crazy8_arena.errors import BadInput, NotAllowed, NotSignedIn
from crazy8_arena.text import duration


class Limit:
    """Counts by period, and forgets all at the end of each, so that its memory stays small."""

    def __init__(self, what: str, most: int, seconds: int) -> None:
        self._what, self._most, self._seconds = what, most, seconds
        self._lock = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._ends = 0.0

    def take(self, whose: str) -> None:
        with self._lock:
            now = time.monotonic()
            if now >= self._ends:
                self._counts, self._ends = Counter(), now + self._seconds
            if self._counts[whose] >= self._most:
                wait = math.ceil(self._ends - now)
                problem = f"too many {self._what}; try again in {duration(wait)}"
                raise HTTPException(429, problem, {"Retry-After": str(wait)})
            self._counts[whose] += 1

    @contextlib.contextmanager
    def on_failure(self, whose: str) -> Iterator[None]:
        """Past the limit, a refusal no longer says its cause."""
        try:
            yield
        except (BadInput, NotAllowed, NotSignedIn):
            self.take(whose)
            raise

    @contextlib.contextmanager
    def on_success(self, whose: str) -> Iterator[None]:
        self.take(whose)
        try:
            yield
        except Exception:
            with self._lock:
                self._counts[whose] = max(0, self._counts[whose] - 1)
            raise


class AtOnce:
    def __init__(self, what: str, most: int) -> None:
        self._what, self._most = what, most
        self._lock = threading.Lock()
        self._held: Counter[str] = Counter()

    @contextlib.contextmanager
    def holding(self, user: str) -> Iterator[None]:
        with self._lock:
            if self._held[user] >= self._most:
                raise HTTPException(429, f"you already have {self._most} {self._what} under way; wait for one to end")
            self._held[user] += 1
        try:
            yield
        finally:
            with self._lock:
                self._held[user] -= 1


class Limits:
    def __init__(self) -> None:
        self.wrong_secrets = Limit("wrong tokens or links from your address", 20, 60)
        self.wrong_names = Limit("refused names from your address", 60, 60)
        self.joins = Limit("new users from your address by this link", 500, 3600)
        self.sign_ins = Limit("sign-ins", 30, 60)
        self.new_tokens = Limit("new tokens", 30, 3600)
        self.uploads = AtOnce("uploads", 2)


def network_of(address: str) -> str:
    """With IPv6, one machine has a /64 to choose from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
