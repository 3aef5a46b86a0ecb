"""The routes that sign a browser in and out."""

from __future__ import annotations

import re
import secrets
from urllib.parse import urlsplit

from fastapi import APIRouter
from fastapi.responses import RedirectResponse, Response

from crazy8_arena.errors import NotSignedIn
from crazy8_arena.web.site.forms import accepts
from crazy8_arena.web.site.sessions import SESSION_SECONDS
from crazy8_arena.web.site.visit import Visit, Visiting

router = APIRouter()


def _own_page(visit: Visit, target: str) -> str:
    """Signing in must not lead on to another site."""
    home = visit.links.home()
    own = re.fullmatch(r"/(?!/)[!-\[\]-~]*", target) and target.startswith(home)
    return target if own and urlsplit(target).path != visit.links.to("/sign-in") else home


@router.api_route("/sign-in", methods=["GET", "HEAD"])
def ask(visit: Visiting) -> Response:
    newcomer = not visit.session
    visit.session = visit.session or secrets.token_urlsafe(32)  # opens nothing, but gives the form its proof
    response = visit.page("sign-in", next=_own_page(visit, visit.text("next")), problem=None)
    if newcomer:
        response.set_cookie(visit.cookie, visit.session, httponly=True, samesite="lax")
    return response


@router.post("/sign-in")
@accepts(visitors=True)
def sign_in(visit: Visiting) -> Response:
    request, target = visit.request, _own_page(visit, visit.field("next"))
    try:
        session = visit.sessions.open(visit.field("token"))
    except NotSignedIn as refusal:
        return visit.page("sign-in", 403, next=target, problem=str(refusal))
    visit.sessions.close(visit.session)
    # Behind a proxy that provides TLS, only the browser knows of it.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response = RedirectResponse(target, 303)
    response.set_cookie(visit.cookie, session, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


@router.post("/sign-out")
@accepts(visitors=True)
def sign_out(visit: Visiting) -> Response:
    visit.sessions.close(visit.session)
    response = visit.redirect("/")
    response.delete_cookie(visit.cookie)
    return response
