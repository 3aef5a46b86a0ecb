"""The application: its routes, and a page for every failure."""

from __future__ import annotations

from fastapi import Depends, FastAPI, Request
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from crazy8_arena.errors import ArenaProblem, BadInput, NotAllowed, NotFound, NotSignedIn, Outage
from crazy8_arena.service.arena import Arena
from crazy8_arena.web.pages.links import STATIC
from crazy8_arena.web.site import admin, forms, me, monitoring, play, routes, sign_in, tokens
from crazy8_arena.web.site.gate import HEADERS, Gate
from crazy8_arena.web.site.limits import Limits
from crazy8_arena.web.site.sessions import Sessions
from crazy8_arena.web.site.settings import SiteSettings
from crazy8_arena.web.site.visit import READ, Visit
from crazy8_arena.web.site.welcome import Welcome

_ROUTERS = (
    admin.router,
    monitoring.router,
    tokens.router,
    routes.router,
    play.router,
    sign_in.router,
    me.router,
)


def make_app(arena: Arena, settings: SiteSettings, *, known_hosts_only: bool) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False, dependencies=[Depends(forms.receive)])
    app.state.arena, app.state.settings, app.state.sessions = arena, settings, Sessions(arena.store, settings)
    app.state.limits, app.state.welcome = Limits(), Welcome(settings.welcome)
    app.state.metrics = monitoring.registry_for(arena)
    for router in _ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(GZipMiddleware, compresslevel=4)
    app.add_middleware(monitoring.Timing, registry=app.state.metrics)
    app.add_middleware(Gate, settings=settings, known_hosts_only=known_hosts_only)
    for kind in (ArenaProblem, HTTPException, Exception):
        app.add_exception_handler(kind, _failure_page)
    return app


def _failure_page(request: Request, error: Exception) -> Response:
    """A script that asks for JSON gets `{"problem": ...}` in place of the page."""
    visit, for_script = Visit(request), request.headers.get("accept", "").startswith("application/json")
    match error:
        case NotSignedIn() if request.method in READ and not for_script:
            return visit.redirect("/sign-in", next=visit.here)
        case NotSignedIn():
            status, title, message = 403, "Sign in first", str(error)
        case Outage():
            status, title, message = 503, "Not just now", str(error)
        case NotFound():
            status, title, message = 404, "Not found", str(error)
        case BadInput():
            status, title, message = 400, "That request does not work", str(error)
        case NotAllowed():
            status, title, message = 403, "Not open", str(error)
        case HTTPException(status_code=404):
            status, title, message = 404, "Not found", "there is no page at this address"
        case HTTPException(status_code=429):
            status, title, message = 429, "Not so fast", error.detail
        case HTTPException():
            status, title, message = error.status_code, "That request does not work", error.detail
        case _:
            status, title, message = 500, "Something went wrong", "the arena could not make this page"
    response: Response = JSONResponse({"problem": message}, status)
    if not for_script:
        response = visit.page("failure", status, title=title, message=message, code=status)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    response.headers.update(HEADERS)  # an unexpected error is answered outside the middleware
    return response
