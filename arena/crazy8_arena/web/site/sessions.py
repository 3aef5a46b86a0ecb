"""Signed-in browsers. The cookie holds a random session id, never a token, so signing out makes it worthless."""

from __future__ import annotations

import contextlib
import secrets
import time
from hashlib import sha256

from starlette.responses import Response

from crazy8_arena.errors import ArenaFailure
from crazy8_arena.store.store import Store
from crazy8_arena.web.site.settings import SiteSettings
from crazy8_sdk.client.results import Token

_DAY = 24 * 3600
SESSION_SECONDS = 30 * _DAY
"""Since its last use: someone who joined by a link may have no other way in, all term."""
_COOKIE_SECONDS = 365 * _DAY
_SESSIONS_PER_USER = 20


class Sessions:
    def __init__(self, store: Store, settings: SiteSettings) -> None:
        self._tokens, self._stored, self._settings = store.tokens, store.sessions, settings
        # Arenas may share a host, and one may be a restored copy of another.
        identity = f"{store.database.setting('arena_id')} {settings.root}"
        self.cookie = f"arena-{sha256(identity.encode()).hexdigest()[:8]}"

    def open(self, token: int) -> str:
        name = secrets.token_urlsafe(32)
        self._stored.add(name, token, time.time(), _SESSIONS_PER_USER)
        return name

    def close(self, name: str) -> None:
        if self._stored.find(name):
            self._stored.remove(name)

    def token(self, name: str) -> Token | None:
        """It is read every time, so revoking it ends its sessions."""
        found, now = self._stored.find(name) if name else None, time.time()
        if not found or now - found[1] > SESSION_SECONDS:
            return None
        if now - found[1] > _DAY:
            with contextlib.suppress(ArenaFailure):  # pages can still be read on a full disk
                self._stored.touch(name, now)
        token = self._tokens.get(found[0])
        return None if token.revoked else token

    def set_cookie(self, response: Response, name: str, secure: bool) -> None:
        """An empty name deletes it."""
        secure = secure or self._settings.url.startswith("https:")
        age, path = _COOKIE_SECONDS if name else 0, self._settings.root or "/"
        response.set_cookie(self.cookie, name, age, path=path, secure=secure, httponly=True, samesite="lax")
