"""One request to the live site: who is asking, and what they asked for."""

from __future__ import annotations

import secrets
from hashlib import sha256
from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData, UploadFile

from crazy8_arena.errors import BadInput, NotSignedIn
from crazy8_arena.names import LADDER
from crazy8_arena.service.arena import Arena
from crazy8_arena.service.people.access import VISITOR, holder_of
from crazy8_arena.service.results.scopes import Scope
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.web.pages.links import SiteLinks
from crazy8_arena.web.pages.source import Division
from crazy8_arena.web.pages.templates import render
from crazy8_arena.web.pages.tournament import Pages
from crazy8_arena.web.site.limits import Limits, network_of
from crazy8_arena.web.site.sessions import Sessions
from crazy8_arena.web.site.settings import SiteSettings
from crazy8_arena.web.site.source import ArenaSource

READ = ["GET", "HEAD"]


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.arena: Arena = request.app.state.arena
        self.sessions: Sessions = request.app.state.sessions
        self.settings: SiteSettings = request.app.state.settings
        self.limits: Limits = request.app.state.limits
        self.session = request.cookies.get(self.sessions.cookie, "")
        self.token = self.sessions.token(self.session)
        self.caller = holder_of(self.token) if self.token else VISITOR
        self.has_ladder = self.arena.store.ladder.record() is not None
        self.links = SiteLinks(root=self.settings.root)
        self.form = FormData()
        """What was posted, once it has passed the checks in `forms`."""

    def require_user(self) -> None:
        if not self.caller.user:
            raise NotSignedIn("you are not signed in")

    @property
    def proof(self) -> str:
        """What this site's forms carry. Another site cannot work it out, since it cannot read the cookie."""
        return self.session and sha256(f"form {self.session}".encode()).hexdigest()

    @property
    def address(self) -> str:
        """The reader's own, if the proxy between is a trusted one."""
        return network_of(self.request.client.host) if self.request.client else ""

    @property
    def is_secure(self) -> bool:
        """Behind a proxy that provides TLS, perhaps only the browser knows of it."""
        return self.request.scope["scheme"] == "https" or self.request.headers.get("origin", "").startswith("https:")

    @property
    def here(self) -> str:
        """Where to come back to after signing in."""
        scope = self.request.scope
        here: bytes = scope["raw_path"] + (b"?" + scope["query_string"] if scope["query_string"] else b"")
        once = self.request.method not in READ or scope["path"].startswith(self.links.to("/join/"))
        return self.links.home() if once else here.decode("latin-1")

    def source(self, ref: str) -> ArenaSource:
        return ArenaSource(self.arena, self.caller, self.arena.scopes.find(self.caller, ref))

    def source_of(self, tournament: StoredTournament) -> ArenaSource:
        """Only for a tournament that the caller may see."""
        return ArenaSource(self.arena, self.caller, Scope(self.arena.store, tournament))

    def pages(self, source: ArenaSource) -> Pages:
        links = SiteLinks(source.info.id, source.has_replay, self.links.root)
        return Pages(source, links, **self._shared(), freshness=source.freshness)

    def page(self, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
        """A page that is not about one tournament."""
        return HTMLResponse(render(template, **self._shared() | {"links": self.links, "info": None} | context), status)

    def form_page(self, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
        """A page whose form a visitor may send. Their cookie opens nothing, but tells them apart and gives a proof."""
        newcomer = not self.session
        self.session = self.session or secrets.token_urlsafe(32)
        response = self.page(template, status, **context)
        if newcomer:
            self.sessions.set_cookie(response, self.session, self.is_secure)
        return response

    def redirect(self, route: str, /, **values: object) -> RedirectResponse:
        return RedirectResponse(self.links.to(route, **values), 303)

    def field(self, name: str) -> str:
        """A posted text, as it was sent."""
        value = self.form.get(name)
        return value if isinstance(value, str) else ""

    def file(self, name: str) -> UploadFile | None:
        """A posted file, if one was chosen. It is deleted when the request ends."""
        value = self.form.get(name)
        return value if isinstance(value, UploadFile) and value.filename else None

    def ladder(self) -> ArenaSource | None:
        return self.source(LADDER) if self.has_ladder else None

    def text(self, name: str) -> str:
        return self.request.query_params.get(name, "").strip()

    def number(self, name: str, least: int = 0) -> int | None:
        """Forms send an empty value for "any"."""
        text = self.text(name)
        if text and not (text.isascii() and text.isdecimal() and len(text) < 10 and int(text) >= least):
            raise BadInput(f"{name} must be a whole number from {least} to 999,999,999, not {text[:40]!r}")
        return int(text) if text else None

    def division(self, source: ArenaSource) -> Division:
        return Division(*source.scope.division(self.text("variant"), self.number("players") or 0))

    def _shared(self) -> dict[str, object]:
        return {
            "user": self.caller.user,
            "admin": self.caller.admin,
            "hosted": self.arena.options.hosted,
            "has_ladder": self.has_ladder,
            "here": self.here,
            "proof": self.proof,
        }


def _visit(request: Request) -> Visit:
    """Older versions of FastAPI cannot resolve the annotations of a class."""
    return Visit(request)


Visiting = Annotated[Visit, Depends(_visit)]


def _signed_in(visit: Visiting) -> Visit:
    visit.require_user()
    return visit


SignedIn = Annotated[Visit, Depends(_signed_in)]
"""In place of `Visiting`, it sends a visitor to sign in first."""
