"""Signing in. The cookie holds a random session id, never the token: browsers share cookies between the ports
of a host, and a token can submit bots, while a session can only read pages."""

from __future__ import annotations

import secrets
import threading
import time
from dataclasses import dataclass, field

from crazy8_arena.errors import NotSignedIn
from crazy8_arena.service.people.access import VISITOR, Caller, sign_in
from crazy8_arena.store.tokens import Tokens

SESSION_SECONDS = 14 * 24 * 3600
_SESSIONS_PER_USER = 20


@dataclass(frozen=True)
class _Session:
    user: str
    token: str = field(repr=False)
    expires: float


class Sessions:
    """Kept in memory only, so a restart signs everyone out."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._lock = threading.Lock()
        self._open: dict[str, _Session] = {}

    def open(self, token: str) -> str:
        if not token.strip():
            raise NotSignedIn("paste your token into the box")
        user, name = sign_in(self._tokens, f"Bearer {token}").user, secrets.token_urlsafe(32)
        with self._lock:
            self._open[name] = _Session(user, token, time.time() + SESSION_SECONDS)
            for old in [old for old, session in self._open.items() if session.user == user][:-_SESSIONS_PER_USER]:
                del self._open[old]
        return name

    def close(self, name: str) -> None:
        with self._lock:
            self._open.pop(name, None)

    def caller(self, name: str) -> Caller:
        """The token is checked every time, so revoking it ends its sessions."""
        session = self._open.get(name)
        if session is None or session.expires < time.time():
            return VISITOR
        try:
            return sign_in(self._tokens, f"Bearer {session.token}")
        except NotSignedIn:
            return VISITOR
