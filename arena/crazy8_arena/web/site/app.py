"""The application: routes, the headers on every answer, and a page for every failure."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from fastapi import Depends, FastAPI, Request
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from crazy8_arena.errors import ArenaProblem, BadInput, NotAllowed, NotFound, NotSignedIn, Outage
from crazy8_arena.service.arena import Arena
from crazy8_arena.web.pages.links import STATIC
from crazy8_arena.web.pages.templates import content_policy
from crazy8_arena.web.site import forms, routes, sign_in
from crazy8_arena.web.site.sessions import Sessions
from crazy8_arena.web.site.visit import READ, Visit
from crazy8_sdk.client.channel import is_loopback

_ROUTERS = (
    routes.router,
    sign_in.router,
)
_HEADERS = {
    "Content-Security-Policy": content_policy("'self'") + "; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_WRONG_HOST = (
    "This site answers only to localhost. To serve it through a proxy under another name, "
    "start `arena serve` with --insecure.\n"
)


def make_app(arena: Arena, *, only_localhost: bool) -> FastAPI:
    """`only_localhost` stops a page elsewhere from reading this site by pointing its own name at the loopback."""
    app = FastAPI(openapi_url=None, docs_url=None, redoc_url=None, dependencies=[Depends(forms.receive)])
    app.state.root = ""
    app.state.arena, app.state.sessions = arena, Sessions(arena.store.tokens)
    app.state.cookie = f"arena-{(arena.store.database.setting('arena_id') or '')[:6]}"  # arenas may share a host
    for router in _ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(GZipMiddleware, compresslevel=4)
    for kind in (ArenaProblem, HTTPException, Exception):
        app.add_exception_handler(kind, _failure_page)

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        if only_localhost and not _is_local(request.headers.get("host", "")):
            return PlainTextResponse(_WRONG_HOST, 421, _HEADERS)
        response = await answer(request)
        response.headers.update(_HEADERS)
        if request.scope["raw_path"].startswith(b"/static/") and response.status_code in (200, 304):
            response.headers["Cache-Control"] = "public, max-age=604800"  # links carry the file's hash
        return response

    return app


def _is_local(host: str) -> bool:
    name = host if host.endswith("]") else host.rsplit(":", 1)[0]
    return is_loopback(name) or name.lower().endswith(".localhost")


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
        case HTTPException():
            status, title, message = error.status_code, "That request does not work", error.detail
        case _:
            status, title, message = 500, "Something went wrong", "the arena could not make this page"
    response: Response = JSONResponse({"problem": message}, status)
    if not for_script:
        response = visit.page("failure", status, title=title, message=message, code=status)
    response.headers.update(_HEADERS)  # an unexpected error is answered outside the middleware
    return response
