"""One request to the live site: who is asking, and what they asked for."""

from __future__ import annotations

from hashlib import sha256
from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from crazy8_arena.errors import BadInput
from crazy8_arena.names import LADDER
from crazy8_arena.service.arena import Arena
from crazy8_arena.service.results.scopes import Scope
from crazy8_arena.store.tournaments import StoredTournament
from crazy8_arena.web.pages.links import SiteLinks
from crazy8_arena.web.pages.source import Division
from crazy8_arena.web.pages.templates import render
from crazy8_arena.web.pages.tournament import Pages
from crazy8_arena.web.site.sessions import Sessions
from crazy8_arena.web.site.source import ArenaSource


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.arena: Arena = request.app.state.arena
        self.sessions: Sessions = request.app.state.sessions
        self.cookie: str = request.app.state.cookie
        self.session = request.cookies.get(self.cookie, "")
        self.caller = self.sessions.caller(self.session)
        self.has_ladder = self.arena.store.ladder.record() is not None

    @property
    def proof(self) -> str:
        """What this site's forms carry. Another site cannot work it out, since it cannot read the cookie."""
        return self.session and sha256(f"form {self.session}".encode()).hexdigest()

    def source(self, ref: str) -> ArenaSource:
        return ArenaSource(self.arena, self.caller, self.arena.scopes.find(self.caller, ref))

    def source_of(self, tournament: StoredTournament) -> ArenaSource:
        """Only for a tournament that the caller may see."""
        return ArenaSource(self.arena, self.caller, Scope(self.arena.store, tournament))

    def pages(self, source: ArenaSource) -> Pages:
        return Pages(source, SiteLinks(source.info.id, source.has_replay), **self._shared(), freshness=source.freshness)

    def page(self, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
        """A page that is not about one tournament."""
        return HTMLResponse(render(template, **self._shared() | {"links": SiteLinks(), "info": None} | context), status)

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
        scope = self.request.scope
        here = scope["raw_path"] + (b"?" + scope["query_string"] if scope["query_string"] else b"")
        return {
            "user": self.caller.user,
            "has_ladder": self.has_ladder,
            "here": here.decode("latin-1"),
            "proof": self.proof,
        }


def _visit(request: Request) -> Visit:
    """Older versions of FastAPI cannot resolve the annotations of a class."""
    return Visit(request)


Visiting = Annotated[Visit, Depends(_visit)]
