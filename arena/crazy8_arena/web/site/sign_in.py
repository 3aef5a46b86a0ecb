"""The routes that sign a browser in and out."""

from __future__ import annotations

import re
from typing import Annotated
from urllib.parse import parse_qsl, urlsplit

from fastapi import APIRouter, Depends, Request
from fastapi.responses import RedirectResponse, Response

from crazy8_arena.errors import NotAllowed, NotSignedIn, OverLimit
from crazy8_arena.web.site.sessions import SESSION_SECONDS
from crazy8_arena.web.site.visit import Visiting

router = APIRouter()
_LARGEST_FORM = 8192


async def _own_form(request: Request) -> dict[str, str]:
    """A small form that one of this site's pages sent."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    same_host = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not (site == "same-origin" if site else same_host):
        raise NotAllowed("that form came from another site")
    body = b""
    async for piece in request.stream():
        body += piece
        if len(body) > _LARGEST_FORM:
            raise OverLimit("that is too long to be a token")
    return dict(parse_qsl(body.decode(errors="replace")))


_Form = Annotated[dict[str, str], Depends(_own_form)]


def _own_page(target: str) -> str:
    """Signing in must not lead on to another site."""
    return target if re.fullmatch(r"/(?!/)[!-\[\]-~]*", target) and urlsplit(target).path != "/sign-in" else "/"


@router.api_route("/sign-in", methods=["GET", "HEAD"])
def ask(visit: Visiting) -> Response:
    return visit.page("sign-in", next=_own_page(visit.text("next")), problem=None)


@router.post("/sign-in")
def sign_in(visit: Visiting, form: _Form) -> Response:
    request, target = visit.request, _own_page(form.get("next", ""))
    try:
        session = visit.sessions.open(form.get("token", ""))
    except NotSignedIn as refusal:
        return visit.page("sign-in", 403, next=target, problem=str(refusal))
    visit.sessions.close(request.cookies.get(visit.cookie, ""))
    # Behind a proxy that provides TLS, only the browser knows of it.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response = RedirectResponse(target, 303)
    response.set_cookie(visit.cookie, session, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


@router.post("/sign-out")
def sign_out(visit: Visiting, _: _Form) -> Response:
    visit.sessions.close(visit.request.cookies.get(visit.cookie, ""))
    response = RedirectResponse("/", 303)
    response.delete_cookie(visit.cookie)
    return response
